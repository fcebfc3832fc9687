// SPDX-License-Identifier: GPL-2.0
/* The daemon's config and run lines: known sessions are spelt at random, and read back. */
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include "daemon/config.h"
#include "daemon/run-line.h"
#include "tests/unit/unit.h"

#define MAX_WORDS	6
#define MAX_SESSIONS	5

#define PICK(...) ({						\
	static const char *const choices[] = { __VA_ARGS__ };	\
	choices[unit__random(ARRAY_SIZE(choices))];		\
})

struct words {
	int	nr;
	char	word[MAX_WORDS][24];
};

/* A config's text as it is being written. */
static struct {
	char		text[1 << 14];
	size_t		len;
	int		line_nr;
	const char	*line_end;
} file;

static void start_file(const char *line_end)
{
	file.len = 0;
	*file.text = '\0';
	file.line_nr = 1;
	file.line_end = line_end;
}

static void put_char(char c)
{
	file.line_nr += c == '\n';
	file.len += c == '\n' ? sprintf(file.text + file.len, "%s", file.line_end) :
				sprintf(file.text + file.len, "%c", c);
	CHECK(file.len + 8 < sizeof(file.text));
}

static void put(const char *text)
{
	while (*text)
		put_char(*text++);
}

static void put_in_any_case(const char *text)
{
	for (; *text; text++)
		put_char(unit__random(2) ? toupper(*text) : *text);
}

static void put_blanks(void)
{
	put(PICK("", "", " ", "\t", "  ", "\xc2\xa0"));
}

/* Each way is one that a shell would read back as @c. */
static void put_quoted(char c, bool is_first)
{
	unsigned int way = unit__random(3);

	if (isalnum(c) || c == '-') {
		put_char(c);
	} else if (way == 0 && c != ' ' && c != '\t') {
		put_char('\\');
		put_char(c);
	/* A double quote at the very start would be taken to be around the whole value. */
	} else if (way == 1 && !is_first) {
		put(strchr("\"\\$`", c) ? "\"\\" : "\"");
		put_char(c);
		put_char('"');
	} else if (c == '\'') {
		put("\\'");
	} else {
		put_char('\'');
		put_char(c);
		put_char('\'');
	}
}

static void put_random_words(struct words *words)
{
	static const char alphabet[] = "antb09-- \t'\"\\#;$`=[]";

	*words = (struct words){ .nr = 1 + (int)unit__random(MAX_WORDS) };
	for (int i = 0; i < words->nr; i++) {
		unsigned int len = unit__random(8);

		put(i ? PICK(" ", "\t ", "\xc2\xa0", " \\\n  ", "\\t", "\\n") : "");
		put(len ? "" : "''");
		for (unsigned int k = 0; k < len; k++) {
			words->word[i][k] = alphabet[unit__random(sizeof(alphabet) - 1)];
			put_quoted(words->word[i][k], !i && !k);
		}
	}
	put(PICK("", "", " ", " # it's a comment", " ;\"too"));
}

static void check_words(char **got, const struct words *want)
{
	CHECK(got);
	for (int i = 0; i < want->nr; i++)
		CHECK(got[i] && !strcmp(got[i], want->word[i]));
	CHECK(!got[want->nr]);
}

UNIT_TEST(run_lines_round_trip)
{
	for (int round = 0; round < 5000; round++) {
		const char *end, *problem;
		struct words words;
		char **got;

		start_file("\n");
		put_blanks();
		put_random_words(&words);
		put("\nnext");
		got = run_line__split(file.text, &end, &problem);
		check_words(got, &words);
		CHECK_STR(end, "\nnext");
		free(got);
	}
}

UNIT_TEST(run_lines_as_typed)
{
	/* The text, and then its words as the listing prints them, or part of the error. */
	static const char *const cases[][2] = {
		{ "\"-a -g\"",			"-a -g" },
		{ "\"-e cs\" -o 'a b'",		"-e cs -o 'a b'" },
		{ "\"my app\" -x",		"'my app' -x" },
		{ "\"-o a#b\" # c",		"-o a#b" },
		{ "echo don't",			"echo don't" },
		{ "\"a's b\" ''",		"'a'\\''s b' ''" },
		{ "-a; comment",		"-a" },
		{ "a\033b",			"a?b" },
		{ "-o run#1.data",		"inside a word" },
		{ "-o 'a",			"single quote is not closed" },
		{ "-o \"a\nb\"",		"double quote is not closed" },
		{ "-a \\\t\n-g",			"blanks after the backslash" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *end, *problem;
		char **words = run_line__split(cases[i][0], &end, &problem), text[64] = "";
		FILE *out = fmemopen(text, sizeof(text), "w");

		if (words)
			run_line__print(words, out);
		fclose(out);
		CHECK(!words || !strcmp(text, cases[i][1]));
		CHECK(words || strstr(problem, cases[i][1]));
		free(words);
	}
}

static void load(struct daemon_config *config, FILE *warnings)
{
	int fd = memfd_create("config", 0);
	char path[32];

	CHECK_EQ(write(fd, file.text, file.len), file.len);
	scnprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	daemon_config__load(config, path, warnings);
	close(fd);
}

static void put_section(const char *name)
{
	put(PICK("", "\n", "# [session-x]\n", "; run = 'x\n", "[alias]\nrun = \"a\\\nb\"\n",
		 "[daemon \"sub]\"]\nbase = /wrong\n"));
	put_blanks();
	put("[");
	put_blanks();
	put_in_any_case(name);
	put_blanks();
	put(PICK("]\n", "] # comment\n", "]\n\n"));
}

static void put_key(const char *key)
{
	put_blanks();
	put_in_any_case(key);
	put_blanks();
	put("=");
	put_blanks();
}

static void put_session(int index, struct words *words)
{
	char name[32];

	scnprintf(name, sizeof(name), "session-name_%d", index);
	put_section(name);
	put_key("run");
	put_random_words(words);
	put("\n");
}

static void put_base(void)
{
	put_section("daemon");
	put_key("base");
	put(PICK("/My base", "\"/My base\"", "/My \t base  ; comment", "/My\" \"ba\\\nse"));
	put("\n");
}

static void start_random_file(void)
{
	start_file(PICK("\n", "\r\n", "\r"));
	put(PICK("", "\xef\xbb\xbf"));
}

UNIT_TEST(daemon_configs_round_trip)
{
	for (int round = 0; round < 400; round++) {
		int nr = 1 + (int)unit__random(MAX_SESSIONS), again = (int)unit__random(nr), i = 0;
		struct words words[MAX_SESSIONS];
		struct session_config *session;
		struct daemon_config config;
		char name[32];

		start_random_file();
		for (int k = 0; k < nr; k++)
			put_session(k, &words[k]);
		put_base();
		/* A later run line replaces an earlier one, and the session keeps its place. */
		put_session(again, &words[again]);
		file.len -= unit__random(2) * strlen(file.line_end);

		load(&config, NULL);
		CHECK_STR(config.error, "");
		CHECK_STR(config.base, "/My base");
		list_for_each_entry(session, &config.sessions, node) {
			scnprintf(name, sizeof(name), "name_%d", i);
			CHECK_STR(session->name, name);
			check_words(session->words, &words[i++]);
		}
		CHECK_EQ(i, nr);
		daemon_config__exit(&config);
	}
}

UNIT_TEST(daemon_config_errors_name_the_line)
{
	/* What comes before the bad line, the line, and the start of the message. */
	static const char *const cases[][3] = {
		{ "",			"[session a]",	"a section is" },
		{ "",			"[session-a",	"a section is" },
		{ "",			"run -a",	"expected [section]" },
		{ "",			"run = 'a",	"a single quote" },
		{ "run = -a \\\n",	"-o \"a",	"a double quote" },
		{ "",			"run = a;b",	"a '#' or ';'" },
		{ "[session-a.b]\n",	"run = -a",	"a session's name" },
		{ "[session-b]\n",	"rnu = -a",	"unknown key 'rnu'" },
		{ "[daemon]\n",		"base = a\\qb",	"a backslash must" },
		{ "[daemon]\n",		"base =",	"the base is empty" },
	};

	for (size_t round = 0; round < 30 * ARRAY_SIZE(cases); round++) {
		const char *const *bad = cases[round % ARRAY_SIZE(cases)];
		struct daemon_config config;
		struct words words;
		char want[64];

		start_random_file();
		for (int i = (int)unit__random(MAX_SESSIONS); i >= 0; i--)
			put_session(i, &words);
		put(bad[0]);
		scnprintf(want, sizeof(want), ", line %d: %s", file.line_nr, bad[2]);
		put(bad[1]);
		put("\n");
		put_base();

		load(&config, NULL);
		CHECK(strstr(config.error, want));
		/* A client must still find the daemon, to stop it. */
		CHECK(config.base && !strcmp(config.base, "/My base"));
		daemon_config__exit(&config);
	}
}

UNIT_TEST(daemon_config_warns_of_what_it_ignores)
{
	char text[512] = "";
	FILE *warnings = fmemopen(text, sizeof(text), "w");
	struct daemon_config config;

	start_file("\r\n");
	put("[daemon]\nbsae = /a\n[sesion-a]\nrun = -a \\\n -g\n[session-b]\nrun = -a\nnice = 1\n");
	load(&config, warnings);
	fclose(warnings);
	CHECK_STR(config.error, "");
	CHECK(list_is_singular(&config.sessions));
	CHECK(strstr(text, "line 2: [daemon] has no key 'bsae'"));
	CHECK(strstr(text, "line 4: not run"));
	CHECK(strstr(text, "line 8: [session-b] has no key 'nice'"));
	daemon_config__exit(&config);
}
