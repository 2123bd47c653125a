/*
 * Compiles standard input with the OpenCL compiler of NVIDIA's driver, which needs no GPU.
 *
 *   nvidia LIBRARY OPTIONS [ARCHITECTURE PTX_FILE]
 *
 * NVIDIA does not document this entry point of libnvidia-nvvm.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef int compile(const char **texts, unsigned count, const size_t *lengths, const char *options,
                    char **log, char **ptx);

int main(int count, char **words) {
    void *library = count == 3 || count == 5 ? dlopen(words[1], RTLD_NOW) : NULL;
    compile *run = library ? (compile *)dlsym(library, "NvCliCompileProgram") : NULL;
    char *text = NULL, *options, *log = NULL, *ptx = NULL;
    size_t room = 0;
    if (!run || getdelim(&text, &room, 0, stdin) < 0) return 2;

    /* The driver spells the version in its own way, and takes 3.0 if none is given. */
    char *standard = strstr(words[2], "-cl-std="), version[] = "CL3.0";
    if (standard) {
        memcpy(version, standard + strlen("-cl-std="), strlen(version));
        memset(standard, ' ', strlen("-cl-std=") + strlen(version));
    }
    const char *architecture = count == 5 ? words[3] : "sm_90";
    if (asprintf(&options, "-cl-nv-cstd=%s -cl-nv-arch %s -nv-m64 -cl-nv-use-sust-p %s", version,
                 architecture, words[2]) < 0)
        return 2;
    size_t length = strlen(text);
    int status = run((const char **)&text, 1, &length, options, &log, &ptx);
    if (log) fputs(log, stdout);
    if (status || count == 3) return status != 0;
    FILE *file = fopen(words[4], "w");
    return !file || fputs(ptx, file) < 0 || fclose(file);
}
