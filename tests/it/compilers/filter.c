/*
 * Stands in front of the OpenCL loader, and passes each source through the shell command in
 * SOURCE_FILTER. That makes a real driver, which runs kernels, the model of another's compiler.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *error) {
    char path[] = "/tmp/clforge-filter-XXXXXX", *command, *text = NULL;
    FILE *input = fdopen(mkstemp(path), "w");
    for (cl_uint i = 0; i < count; i++)
        fwrite(texts[i], 1, lengths && lengths[i] ? lengths[i] : strlen(texts[i]), input);
    fclose(input);

    if (asprintf(&command, "(%s) <%s", getenv("SOURCE_FILTER"), path) < 0) abort();
    FILE *output = popen(command, "r");
    size_t room = 0;
    if (getdelim(&text, &room, 0, output) < 0 || pclose(output)) abort();
    unlink(path);

    __typeof__(clCreateProgramWithSource) *real = dlsym(RTLD_NEXT, __func__);
    cl_program program = real(context, 1, (const char **)&text, NULL, error);
    free(command);
    free(text);
    return program;
}
