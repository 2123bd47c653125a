#include <clforge/opencl.h>

static const char *source =
    "kernel void square(global uint *out) {"
    "    uint i = get_global_id(0);"
    "    out[i] = i * i;"
    "}";

/* Fills `out` with the first `count` squares, and returns an OpenCL status. */
cl_int squares(cl_uint *out, size_t count) {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    cl_program program = NULL;
    cl_kernel kernel = NULL;
    cl_mem buffer = NULL;
    size_t bytes = count * sizeof *out;

    cl_int status = clGetPlatformIDs(1, &platform, NULL);
    if (!status) status = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    if (!status) context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    if (!status) queue = clCreateCommandQueue(context, device, 0, &status);
    if (!status) program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (!status) status = clBuildProgram(program, 1, &device, "", NULL, NULL);
    if (!status) kernel = clCreateKernel(program, "square", &status);
    if (!status) buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, &status);
    if (!status) status = clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    if (!status) status = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    if (!status) status = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, out, 0, NULL, NULL);

    if (buffer) clReleaseMemObject(buffer);
    if (kernel) clReleaseKernel(kernel);
    if (program) clReleaseProgram(program);
    if (queue) clReleaseCommandQueue(queue);
    if (context) clReleaseContext(context);
    return status;
}
