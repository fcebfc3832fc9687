// SPDX-License-Identifier: GPL-2.0
#define pr_fmt(fmt) (DAEMON_FAILED fmt)

#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "daemon/config.h"
#include "daemon/folder.h"
#include "daemon/hooks.h"
#include "daemon/locate.h"
#include "daemon/protocol.h"
#include "util/config.h"

const char *daemon__config_path(const char *given)
{
	const char *system_wide = perf_etc_perfconfig();

	if (given)
		return given;
	if (perf_config_system() && !access(system_wide, R_OK))
		return system_wide;
	if (!perf_home_perfconfig())
		pr_err("config not found in %s or ~/.perfconfig; name one with --config\n",
		       system_wide);
	return perf_home_perfconfig();
}

/* Links stay as they are: the user may point one elsewhere. */
char *daemon__absolute(const char *path)
{
	char cwd[PATH_MAX] = "", *absolute;

	if ((*path == '/' || getcwd(cwd, sizeof(cwd))) &&
	    asprintf(&absolute, "%s%s%s", cwd, *cwd ? "/" : "", path) >= 0)
		return absolute;
	pr_err("cannot resolve '%s': %s\n", path, strerror(errno));
	return NULL;
}

static char *checked_base(const char *base)
{
	struct stat st;

	if (stat(base, &st))
		pr_err("cannot use the base '%s': %s%s\n", base, strerror(errno),
		       errno == ENOENT ? "; create it first" : "");
	else if (!S_ISDIR(st.st_mode))
		pr_err("the base '%s' is not a directory\n", base);
	else
		return daemon__absolute(base);
	return NULL;
}

char *daemon__base_of(const struct daemon_config *config, const char *path, const char *given)
{
	if (given || config->base)
		return checked_base(given ?: config->base);
	if (*config->error)
		pr_err("%s\n", config->error);
	else
		pr_err("base not defined: give --base, or 'base =' under [daemon] in %s\n", path);
	return NULL;
}

char *daemon__find_base(const char *given_config, const char *given_base)
{
	struct daemon_config config;
	const char *path;
	char *base;

	if (given_base)
		return checked_base(given_base);
	path = daemon__config_path(given_config);
	if (!path)
		return NULL;
	daemon_config__load(&config, path, NULL);
	base = daemon__base_of(&config, path, NULL);
	daemon_config__exit(&config);
	return base;
}

/* Reads the session's lock, since members of a --snapshot-group may not ask the daemon. */
static int find_recorder(const char *config, const char *given_base, const char *session)
{
	char *base = daemon__find_base(config, given_base), name[NAME_MAX], folder[PATH_MAX];
	int pid;

	if (!base)
		return -1;
	strlcpy(name, session, sizeof(name));
	for (char *c = name; *c; c++)
		*c = tolower(*c);
	scnprintf(folder, sizeof(folder), SESSION_FOLDER, base, name);

	pid = folder__lock_holder(folder);
	if (pid == -ENOENT)
		pr_err("session '%s' not found in %s; 'perf daemon' lists them\n", name, base);
	else if (pid < 0)
		pr_err("cannot look into %s: %s\n", folder, strerror(-pid));
	else if (!pid)
		pr_err("session '%s' is not running; 'perf daemon' tells why\n", name);
	free(base);
	return pid > 0 ? pid : -1;
}

bool daemon__choose_recorder(const struct daemon_choice *choice, int *pid)
{
	if (!choice->session && !choice->config && !choice->base)
		return true;
	if (!choice->session) {
		pr_err("--config and --base need --session; 'perf daemon' lists them\n");
		return false;
	}
	if (*pid) {
		pr_err("give --pid or --session, not both\n");
		return false;
	}
	*pid = find_recorder(choice->config, choice->base, choice->session);
	return *pid > 0;
}
