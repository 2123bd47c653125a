/*
 * Builds standard input with AMD's runtime, for a GPU that is not there.
 *
 *   amd OPTIONS
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>

#define CL_CONTEXT_OFFLINE_DEVICES_AMD 0x403F

int main(int count, char **words) {
    cl_platform_id platform;
    char *text = NULL;
    size_t room = 0, size;
    if (count != 2 || getdelim(&text, &room, 0, stdin) < 0 || clGetPlatformIDs(1, &platform, NULL))
        return 2;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
                                          CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
    cl_context context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    cl_device_id devices[256];
    if (clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size)) return 2;

    for (size_t i = 0; i < size / sizeof *devices; i++) {
        static char answer[1 << 20];
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof answer, answer, NULL);
        if (strcmp(answer, "gfx1100")) continue;
        cl_program program = clCreateProgramWithSource(context, 1, (const char **)&text, NULL, NULL);
        cl_int status = clBuildProgram(program, 1, &devices[i], words[1], NULL, NULL);
        if (!clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, sizeof answer, answer, NULL))
            puts(answer);
        return status != CL_SUCCESS;
    }
    return 2;
}
