// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <elfutils/libdwelf.h>
#include <linux/kernel.h>
#include "util/build-id.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "unwind/elf-file.h"

static bool is_recorded_build(Elf *elf, struct dso *dso)
{
	struct build_id id = {};
	const void *bytes;
	ssize_t size;

	if (!dso || !dso__has_build_id(dso))
		return true;
	size = dwelf_elf_gnu_build_id(elf, &bytes);
	if (size <= 0)
		return false;
	id.size = min_t(size_t, size, sizeof(id.data));
	memcpy(id.data, bytes, id.size);
	return dso__build_id_equal(dso, &id);
}

static int open_here(struct elf_file *file, struct dso *dso, const char *path, Elf_Cmd how)
{
	int err = -ENOENT;

	/* A process can map a device, and opening that may block. */
	file->fd = is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (file->fd < 0)
		return err;
	file->elf = elf_begin(file->fd, how, NULL);
	if (elf_kind(file->elf) == ELF_K_ELF)
		err = is_recorded_build(file->elf, dso) ? 0 : -ESTALE;
	if (err) {
		elf_end(file->elf);
		file->elf = NULL;
		close(file->fd);
	}
	return err;
}

int elf_file__open(struct elf_file *file, struct dso *dso, const char *path, Elf_Cmd how)
{
	struct nscookie cookie;
	bool entered;
	int err;

	*file = (struct elf_file){};
	nsinfo__mountns_enter(dso ? dso__nsinfo(dso) : NULL, &cookie);
	entered = cookie.oldns >= 0;
	err = open_here(file, dso, path, how);
	nsinfo__mountns_exit(&cookie);
	return err && entered ? open_here(file, dso, path, how) : err;
}

static bool is_listed(const char *name, const char *const *list)
{
	while (*list && strcmp(*list, name))
		list++;
	return *list;
}

void elf_file__load_dwarf(struct elf_file *file, const char *const *sections)
{
	Elf_Scn *section = NULL;
	bool has_any = false;
	GElf_Shdr header;
	size_t names;

	if (!file->elf || elf_getshdrstrndx(file->elf, &names))
		return;
	while ((section = elf_nextscn(file->elf, section)) && gelf_getshdr(section, &header)) {
		const char *name = elf_strptr(file->elf, names, header.sh_name);

		/* Some tools name a compressed section ".zdebug_". */
		name = name ? strstr(name, "debug_") : NULL;
		if (!name)
			continue;
		if (is_listed(name + strlen("debug_"), sections)) {
			has_any = true;
		} else {
			/* This changes only libelf's copy of the header. */
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		}
	}
	if (has_any)
		file->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

void elf_file__detach(struct elf_file *file)
{
	if (!file->elf || file->fd < 0)
		return;
	elf_cntl(file->elf, ELF_C_FDDONE);
	close(file->fd);
	file->fd = -1;
}

void elf_file__close(struct elf_file *file)
{
	elf_file__detach(file);
	dwarf_end(file->dwarf);
	elf_end(file->elf);
	*file = (struct elf_file){};
}
