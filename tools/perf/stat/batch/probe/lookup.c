// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <subcmd/run-command.h>
#include <unistd.h>
#include "stat/batch/probe/callers.h"
#include "stat/batch/probe/exits.h"
#include "stat/batch/probe/lookup.h"
#include "stat/batch/probe/mappings.h"
#include "stat/batch/probe/x86.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/strbuf.h"
#include "util/symbol.h"

/* The functions that search return 1 if they have found it, 0 if not, or -1 after an error. */
struct search {
	struct probe_sites	*sites;
	const char		*spec, *name;
	/* The text before the name: a binary, or the provider of a USDT probe. */
	char			prefix[PATH_MAX];
	u32			role;
	pid_t			pid;
	unsigned int		nr_binaries;
	/* The first of the binaries that the target runs. */
	char			program_path[PATH_MAX], program_name[PATH_MAX];
	/* Why the name may be missing. */
	char			hint[PATH_MAX + 256];
};

/* Returns what follows @prefix in @text, or NULL. */
static const char *after(const char *text, const char *prefix)
{
	return strstarts(text, prefix) ? text + strlen(prefix) : NULL;
}

const char *probe_spec__name(const char *spec)
{
	const char *colon = strchr(spec, ':');

	return colon && colon[1] != ':' ? colon + 1 : spec;
}

/* DTrace's notation, which manuals use, has a dash for two underscores. */
static bool is_usdt_named(const struct sdt_note *note, const char *name)
{
	const char *rest = after(after(name, "sdt_") ?: name, note->provider), *own = note->name;

	for (name = rest && *rest == ':' ? rest + 1 : name; *name; name++, own++) {
		if (*name == '-' && strstarts(own, "__"))
			own++;
		else if (*name != *own)
			return false;
	}
	return !*own;
}

static u64 note_address(const struct sdt_note *note, int index)
{
	return note->bit32 ? note->addr.a32[index] : note->addr.a64[index];
}

static int search_usdt(struct search *search, const struct binary *binary, const char *name)
{
	struct sdt_note *note;
	LIST_HEAD(notes);
	int found = 0;

	if (search->role == ROLE__CALL || !binary__section(binary, ".note.stapsdt", NULL))
		return 0;
	get_sdt_note_list(&notes, binary->path);
	list_for_each_entry(note, &notes, note_list) {
		/* perf has made both addresses into offsets in the file. */
		if (found >= 0 && is_usdt_named(note, name))
			found = probe_sites__add(search->sites, binary,
						 note_address(note, SDT_NOTE_IDX_LOC),
						 note_address(note, SDT_NOTE_IDX_REFCTR),
						 search->role) ?: 1;
	}
	cleanup_sdt_note_list(&notes);
	return found;
}

static bool is_named(const struct binary *binary, const struct symbol *symbol, const char *name)
{
	const char *rest = after(symbol->name, name);
	char *plain;
	bool is_same;

	if (rest && (!*rest || strstarts(rest, "@@")))
		return true;
	/* A cold part or a clone would demangle to the name of its function. */
	if (!strstarts(symbol->name, "_") || strpbrk(symbol->name, ".@"))
		return false;
	plain = dso__demangle_sym(map__dso(binary->map), 0, symbol->name);
	rest = plain ? after(plain, name) : NULL;
	is_same = rest && (!*rest || *rest == '(');
	free(plain);
	return is_same;
}

static int add_surroundings(struct probe_sites *sites, const struct binary *binary, u64 callee,
			    const char *symbol)
{
	if (probe_sites__add_escapes(sites, binary))
		return -1;
	return sites->needs_callers ? probe_sites__add_callers(sites, binary, callee, symbol) : 0;
}

/* A library's function is most likely called, and left, by the program. */
static int add_program(struct search *search, const struct binary *library, const char *symbol)
{
	struct binary program;
	int err = 0;

	if (!strcmp(search->program_path, library->path) ||
	    !binary__open(&program, search->program_path, search->program_name))
		return 0;
	if (x86__is_known(&program) && binary__load_symbols(&program, search->pid))
		err = add_surroundings(search->sites, &program, binary__callee(&program, symbol),
				       symbol);
	binary__close(&program);
	return err;
}

static int add_call(struct search *search, const struct binary *binary, const struct symbol *symbol)
{
	int err = probe_sites__add_call(search->sites, binary, symbol->start, search->name);

	if (err || search->sites->has_return_probe)
		return err;
	return add_surroundings(search->sites, binary, symbol->start, symbol->name) ?:
	       add_program(search, binary, symbol->name);
}

static int add_function(struct search *search, const struct binary *binary,
			const struct symbol *symbol, const char *clone)
{
	u64 first = x86__skip_endbr(binary, symbol->start);
	const char *name = search->name;

	if (binary__is_ifunc(binary, symbol->start))
		return probe__complain("%s only chooses an implementation (IFUNC): name that one",
				       name);
	if (!x86__can_probe(binary, first))
		return probe__complain("the kernel cannot probe the first instruction of %s: %s",
				       name, "name a caller");
	if (search->role == ROLE__CALL ? add_call(search, binary, symbol) :
	    probe_sites__add(search->sites, binary, first, 0, search->role))
		return -1;
	if (clone)
		probe__complain("%s also has the copy %s, whose calls are not seen", name, clone);
	else if (binary__inlines(binary, name))
		probe__complain("%s is also inlined, and those calls are not seen", name);
	return 1;
}

static bool is_code(const struct binary *binary, u64 offset)
{
	struct code_range segment;

	return binary__code_segment(binary, offset, &segment) && !binary__is_plt(binary, offset);
}

static int search_functions(struct search *search, const struct binary *binary)
{
	const char *name = search->name, *clone = NULL;
	u64 wanted = strstarts(name, "0x") ? strtoull(name, NULL, 16) : 0;
	struct symbol *symbol, *found = NULL;
	struct strbuf list = STRBUF_INIT;
	struct rb_node *node;
	int nr = 0;

	map__for_each_symbol(binary->map, symbol, node) {
		const char *rest = after(symbol->name, name);

		if (rest && *rest == '.' && !strstr(rest, ".cold") &&
		    is_code(binary, symbol->start))
			clone = symbol->name;
		if ((found && symbol->start == found->start) ||
		    !(wanted ? symbol->start == wanted : is_named(binary, symbol, name)) ||
		    !is_code(binary, symbol->start))
			continue;
		found = symbol;
		strbuf_addf(&list, "\n  %#" PRIx64 "  %s", symbol->start, symbol->name);
		nr++;
	}
	if (nr > 1)
		nr = probe__complain("%s is ambiguous in %s. Give one of these offsets or names:%s",
				     name, binary->name, list.buf);
	strbuf_release(&list);
	if (clone)
		snprintf(search->hint, sizeof(search->hint),
			 "; the compiler has inlined it, or made it into %s", clone);
	return nr == 1 ? add_function(search, binary, found, clone) : nr;
}

static void find_hint(struct search *search, const struct binary *binary)
{
	if (search->role == ROLE__CALL && binary__is_go(binary))
		snprintf(search->hint, sizeof(search->hint),
			 "; anyway %s is a Go program, where a return probe is unsafe",
			 binary->name);
	else if (binary__inlines(binary, search->name))
		snprintf(search->hint, sizeof(search->hint),
			 "; it is inlined wherever it is used: name a caller");
	else if (!binary__section(binary, ".symtab", NULL) &&
		 !strstarts(dso__symsrc_filename(map__dso(binary->map)) ?: "", "/usr/lib/debug"))
		snprintf(search->hint, sizeof(search->hint),
			 "; %s is stripped: install its debug symbols", binary->name);
	else if (!binary__section(binary, ".debug_info", NULL))
		snprintf(search->hint, sizeof(search->hint), "; it may be misspelt, or inlined");
}

/* "libc" stands for libc.so.6, and "libssl" for libssl-3.so. */
static bool is_wanted(const struct search *search, const char *name)
{
	const char *base = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
	const char *rest = after(base, search->prefix);

	return !*search->prefix || !strcmp(name, search->prefix) || (rest && strchr(".- ", *rest));
}

static int search_binary(struct search *search, const char *path, const char *name)
{
	bool wanted = is_wanted(search, name);
	struct binary binary;
	int found;

	if (!*search->program_path) {
		strlcpy(search->program_path, path, PATH_MAX);
		strlcpy(search->program_name, name, PATH_MAX);
	}
	if ((!wanted && search->role == ROLE__CALL) || !binary__open(&binary, path, name))
		return 0;
	found = search_usdt(search, &binary, wanted ? search->name : search->spec);
	if (!found && wanted && binary__load_symbols(&binary, search->pid)) {
		found = search_functions(search, &binary);
		if (!found && !search->nr_binaries++ && !*search->hint)
			find_hint(search, &binary);
	}
	binary__close(&binary);
	return found;
}

static int search_process(struct search *search)
{
	FILE *maps = code_mappings__open(search->pid);
	struct code_mapping map;
	int found = 0;

	if (!maps)
		return probe__complain("cannot read the mappings of process %d: %s", search->pid,
				       strerror(errno));
	while (!found && code_mappings__next(maps, search->pid, &map)) {
		if (access(map.path, R_OK) && errno == EPERM)
			found = probe__complain("probes need root");
		else
			found = search_binary(search, map.path, map.name);
	}
	fclose(maps);
	return found;
}

static int search_libraries(struct search *search, const char *program)
{
	const char *argv[3] = { "ldd", program, NULL };
	struct child_process ldd = { .argv = argv, .out = -1, .no_stdin = 1, .no_stderr = 1 };
	char line[2 * PATH_MAX];
	int found = 0;
	FILE *out;

	if (start_command(&ldd))
		return 0;
	out = fdopen(ldd.out, "r");
	while (out && fgets(line, sizeof(line), out)) {
		char *path = strchr(line, '/'), *address = strrchr(line, '(');

		if (found || !path || !address || address < path)
			continue;
		address[-1] = '\0';
		found = search_binary(search, path, path);
	}
	if (out)
		fclose(out);
	finish_command(&ldd);
	return found;
}

static bool find_program(const char *command, char *path)
{
	const char *dirs = getenv("PATH") ?: "/bin:/usr/bin";

	if (strchr(command, '/'))
		return strlcpy(path, command, PATH_MAX) < PATH_MAX && !access(path, F_OK);
	for (size_t len; *dirs; dirs += len + !!dirs[len]) {
		len = strcspn(dirs, ":");
		snprintf(path, PATH_MAX, "%.*s/%s", (int)len ?: 1, len ? dirs : ".", command);
		if (!access(path, X_OK))
			return true;
	}
	return false;
}

static int search_command(struct search *search, const char *command)
{
	char path[PATH_MAX];

	if (!find_program(command, path))
		return probe__complain("cannot find the command '%s'", command);
	return search_binary(search, path, path) ?: search_libraries(search, path);
}

/* The binary may be one that the target has yet to run or to load. */
static int search_elsewhere(struct search *search)
{
	char path[PATH_MAX];

	if (search->nr_binaries || !*search->prefix || !find_program(search->prefix, path))
		return 0;
	search->pid = 0;
	return search_binary(search, path, path);
}

int probe_sites__look_up(struct probe_sites *sites, const char *spec, u32 role, pid_t pid,
			 const char *command)
{
	struct search search = {
		.sites = sites, .spec = spec, .name = probe_spec__name(spec), .role = role,
		.pid = pid,
	};
	int found;

	if (search.name != spec)
		snprintf(search.prefix, sizeof(search.prefix), "%.*s",
			 (int)(search.name - spec - 1), spec);
	if (!*search.name)
		return probe__complain("'%s' lacks a name", spec);
	found = pid ? search_process(&search) : search_command(&search, command);
	found = found ?: search_elsewhere(&search);
	if (found)
		return min(found, 0);
	if (!search.nr_binaries)
		return probe__complain("found no ELF binary for '%s': give its path, as in PATH:%s",
				       spec, search.name);
	return probe__complain("found no %s '%s' in %s%s%s",
			       role == ROLE__CALL ? "function" : "USDT probe or function",
			       search.name,
			       *search.prefix ? search.prefix : "the program or its libraries",
			       search.hint,
			       *search.prefix ? "" : ". For another binary, write PATH:NAME");
}
