// The `clickhouse` program, made from the library in a chDB wheel. Older wheels hold ClickHouse's own server and client.
// ENGINE is the path of that library, and is set when this file is compiled.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// What chDB's query_stable_v2 returns.
struct result {
  char *text;
  size_t length;
  void *owner;
  double elapsed;
  uint64_t rows, bytes;
  char *error;
};

static void *library;

static void *must(void *found) {
  if (!found) fprintf(stderr, "%s\n", dlerror()), exit(2);
  return found;
}

// chDB keeps answers in memory, unless there is a pager.
static char **with_pager(int *argc, char **argv) {
  char **all = calloc(*argc + 3, sizeof *all);
  all[0] = argv[0], all[1] = "--pager", all[2] = "cat";
  memcpy(all + 3, argv + 1, (*argc - 1) * sizeof *all);
  *argc += 2;
  return all;
}

// chDB has rewritten the entry point of `local`, which crashes on any error. Its C function does not, but may only print the error.
static int local(int argc, char **argv) {
  struct result *(*query)(int, char **) = must(dlsym(library, "query_stable_v2"));
  static char printed[1 << 20];
  int terminal = dup(2), copy = memfd_create("errors", 0);
  dup2(copy, 2);
  argv = with_pager(&argc, argv);
  struct result *result = query(argc, argv);
  dup2(terminal, 2);
  if (pread(copy, printed, sizeof printed - 1, 0) > 0) fputs(printed, stderr);
  if (result && result->error) return fprintf(stderr, "%s\n", result->error), 1;
  return !strncmp(printed, "Code: ", 6) || strstr(printed, "\nCode: ");
}

// enter calls ClickHouse's own main function of that name.
static int enter(const char *name, int argc, char **argv) {
  char symbol[80];
  snprintf(symbol, sizeof symbol, "_Z%zumainEntryClickHouse%siPPc", strlen("mainEntryClickHouse") + strlen(name), name);
  int (*entry)(int, char **) = must(dlsym(library, symbol));
  return entry(argc, argv);
}

static int client(int argc, char **argv) {
  argv = with_pager(&argc, argv);
  return enter("Client", argc, argv);
}

// stock prints the config.xml or users.xml that ClickHouse's packages install. The library carries both.
static int stock(const char *name) {
  char symbol[80];
  snprintf(symbol, sizeof symbol, "gresource_%s_xmlData", name);
  const char *start = must(dlsym(library, symbol));
  snprintf(symbol, sizeof symbol, "gresource_%s_xmlEnd", name);
  const char *end = must(dlsym(library, symbol));
  return !fwrite(start, strnlen(start, end - start), 1, stdout);
}

int main(int argc, char **argv) {
  const char *mode = strstr(strrchr(argv[0], '/') ?: argv[0], "clickhouse-");
  if (mode) {
    mode += strlen("clickhouse-");
  } else if (argc > 1) {
    mode = argv[1], argv[1] = argv[0], argv++, argc--;
  } else {
    mode = "";
  }
  // The library needs Python's symbols, though it runs no Python. Linking it, in place of this, breaks its exceptions.
  must(dlopen("libpython3.11.so.1.0", RTLD_LAZY | RTLD_GLOBAL));
  library = must(dlopen(ENGINE, RTLD_LAZY));

  int code = 2;
  if (!strcmp(mode, "server")) code = enter("Server", argc, argv);
  else if (!strcmp(mode, "client")) code = client(argc, argv);
  else if (!strcmp(mode, "local")) code = local(argc, argv);
  else if (!strcmp(mode, "stock") && argc == 2) code = stock(argv[1]);
  else fprintf(stderr, "usage: clickhouse server | client | local | stock config | stock users\n");
  fflush(NULL);
  _exit(code); // the library's static destructors crash
}
