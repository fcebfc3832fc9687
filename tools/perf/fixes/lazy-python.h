/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Loads libpython when perf script first calls it. Linked as usual, it would cost every perf
 * command over a megabyte of relocated data, and the time to relocate that.
 *
 * The build includes this before the two files that use Python, and links the library only if a
 * symbol is still needed. So one that this list lacks brings the cost back, but breaks nothing.
 */
#ifndef __PERF_FIXES_LAZY_PYTHON_H
#define __PERF_FIXES_LAZY_PYTHON_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <dlfcn.h>
#include <err.h>
#include <linux/stringify.h>

static inline void *lazy_python__find(const char *name)
{
	/* Python's extension modules expect its symbols to be global. */
	void *library = dlopen(__stringify(LIBPYTHON), RTLD_LAZY | RTLD_GLOBAL);
	void *symbol = library ? dlsym(library, name) : NULL;

	if (!symbol)
		errx(EXIT_FAILURE, "cannot run Python scripts: %s", dlerror());
	return symbol;
}

#define LAZY_PYTHON(name) (*({				\
	static void *found;				\
							\
	if (!found)					\
		found = lazy_python__find(#name);	\
	(typeof(name) *)found;				\
}))

/* Python's inline versions of these refer to the library. */
#undef Py_DECREF
#undef Py_XDECREF
#define Py_DECREF(object)		LAZY_PYTHON(Py_DecRef)((PyObject *)(object))
#define Py_XDECREF			Py_DECREF

/* Before Python 3.13, these two are macros for the names that end in _SizeT. */
#ifndef PyArg_ParseTuple
#define PyArg_ParseTuple		LAZY_PYTHON(PyArg_ParseTuple)
#define Py_BuildValue			LAZY_PYTHON(Py_BuildValue)
#endif

#define PyArg_UnpackTuple		LAZY_PYTHON(PyArg_UnpackTuple)
#define PyBool_FromLong			LAZY_PYTHON(PyBool_FromLong)
#define PyByteArray_FromStringAndSize	LAZY_PYTHON(PyByteArray_FromStringAndSize)
#define PyBytes_FromStringAndSize	LAZY_PYTHON(PyBytes_FromStringAndSize)
#define PyCallable_Check		LAZY_PYTHON(PyCallable_Check)
#define PyCapsule_GetPointer		LAZY_PYTHON(PyCapsule_GetPointer)
#define PyCapsule_New			LAZY_PYTHON(PyCapsule_New)
#define PyDict_GetItemString		LAZY_PYTHON(PyDict_GetItemString)
#define PyDict_New			LAZY_PYTHON(PyDict_New)
#define PyDict_SetItemString		LAZY_PYTHON(PyDict_SetItemString)
#define PyErr_Clear			LAZY_PYTHON(PyErr_Clear)
#define PyErr_Print			LAZY_PYTHON(PyErr_Print)
#define PyImport_AddModule		LAZY_PYTHON(PyImport_AddModule)
#define PyImport_AppendInittab		LAZY_PYTHON(PyImport_AppendInittab)
#define PyList_Append			LAZY_PYTHON(PyList_Append)
#define PyList_New			LAZY_PYTHON(PyList_New)
#define PyLong_AsLong			LAZY_PYTHON(PyLong_AsLong)
#define PyLong_FromLong			LAZY_PYTHON(PyLong_FromLong)
#define PyLong_FromUnsignedLong		LAZY_PYTHON(PyLong_FromUnsignedLong)
#define PyLong_FromUnsignedLongLong	LAZY_PYTHON(PyLong_FromUnsignedLongLong)
#define PyMem_RawFree			LAZY_PYTHON(PyMem_RawFree)
#define PyModule_Create2		LAZY_PYTHON(PyModule_Create2)
#define PyModule_GetDict		LAZY_PYTHON(PyModule_GetDict)
#define PyObject_CallObject		LAZY_PYTHON(PyObject_CallObject)
#define PyObject_GetAttrString		LAZY_PYTHON(PyObject_GetAttrString)
#define PyObject_IsTrue			LAZY_PYTHON(PyObject_IsTrue)
#define PyObject_SetAttrString		LAZY_PYTHON(PyObject_SetAttrString)
#define PyRun_SimpleFileExFlags		LAZY_PYTHON(PyRun_SimpleFileExFlags)
#define PySys_SetArgv			LAZY_PYTHON(PySys_SetArgv)
#define PyTuple_New			LAZY_PYTHON(PyTuple_New)
#define PyTuple_SetItem			LAZY_PYTHON(PyTuple_SetItem)
#define PyUnicode_AsUTF8		LAZY_PYTHON(PyUnicode_AsUTF8)
#define PyUnicode_FromString		LAZY_PYTHON(PyUnicode_FromString)
#define PyUnicode_FromStringAndSize	LAZY_PYTHON(PyUnicode_FromStringAndSize)
#define Py_DecodeLocale			LAZY_PYTHON(Py_DecodeLocale)
#define Py_Finalize			LAZY_PYTHON(Py_Finalize)
#define Py_Initialize			LAZY_PYTHON(Py_Initialize)
#define _PyArg_ParseTuple_SizeT		LAZY_PYTHON(_PyArg_ParseTuple_SizeT)
#define _PyTuple_Resize			LAZY_PYTHON(_PyTuple_Resize)
#define _Py_BuildValue_SizeT		LAZY_PYTHON(_Py_BuildValue_SizeT)
#define _Py_FatalErrorFunc		LAZY_PYTHON(_Py_FatalErrorFunc)
#define _Py_NoneStruct			LAZY_PYTHON(_Py_NoneStruct)

#endif /* __PERF_FIXES_LAZY_PYTHON_H */
