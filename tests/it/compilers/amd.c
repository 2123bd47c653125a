/*
 * Builds with AMD's runtime, for a GPU that is not there.
 *
 *   amd GPU OPTIONS            builds standard input as source, and prints the log
 *   amd GPU OPTIONS FILE...    builds each file as a binary, and prints the number of all their kernels
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

#define CL_CONTEXT_OFFLINE_DEVICES_AMD 0x403F

static char text[1 << 24];

static int from_source(cl_context context, cl_device_id device, const char *options) {
    const char *source = text;
    text[fread(text, 1, sizeof text - 1, stdin)] = 0;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_int status = clBuildProgram(program, 1, &device, options, NULL, NULL);
    if (!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL)) puts(text);
    return status != CL_SUCCESS;
}

static int from_binaries(cl_context context, cl_device_id device, const char *options, char **paths) {
    cl_uint all = 0, count;
    for (; *paths; paths++, all += count) {
        static cl_kernel kernels[1024];
        const unsigned char *bytes = (unsigned char *)text;
        FILE *file = fopen(*paths, "rb");
        if (!file) return 2;
        size_t size = fread(text, 1, sizeof text, file);
        fclose(file);
        cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, NULL);
        if (clBuildProgram(program, 1, &device, options, NULL, NULL)) return 1;
        if (clCreateKernelsInProgram(program, 1024, kernels, &count)) return 1;
    }
    printf("%u\n", all);
    return 0;
}

int main(int count, char **words) {
    cl_platform_id platform;
    size_t size;
    if (count < 3 || clGetPlatformIDs(1, &platform, NULL)) return 2;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
                                          CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
    cl_context context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_device_id devices[256];
    if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size)) return 2;

    for (size_t i = 0; i < size / sizeof *devices; i++) {
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof text, text, NULL);
        if (strcmp(text, words[1])) continue;
        if (count == 3) return from_source(context, devices[i], words[2]);
        return from_binaries(context, devices[i], words[2], words + 3);
    }
    return 2;
}
