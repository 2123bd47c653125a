/*
 * An OpenCL driver for faults that real ones will not produce on demand.
 *
 * With no variable set it is a null driver: every call succeeds at once, any kernel name and any
 * argument is taken, buffers hold what is written to them, and a launch does nothing.
 *
 *   FAKE_CRASH, FAKE_HANG, FAKE_FAIL   a point at which to crash, to hang or to return an error
 *   FAKE_CODE                          the error, by default CL_OUT_OF_RESOURCES
 *   FAKE_NAME, FAKE_TYPE               the device's name, and `gpu` or `cpu`
 *   FAKE_PLATFORM                      the platform's name
 *   FAKE_VERSION, FAKE_DRIVER_VERSION  the device's and the driver's version strings
 *   FAKE_IL, FAKE_EXTENSIONS           what the device advertises
 *   FAKE_ARGS                          the number of arguments that kernels claim, not the source's
 *   FAKE_NOISE                         text to print on both streams at each point
 *   FAKE_LOG                           a file that gets a line for each point passed
 *
 * A point is `platforms`, `devices`, `context`, `exit`, or one of `create`, `build`, `kernel` and
 * `launch`. Those four may go on with `:source`, `:il` or `:binary`, and the last two then with
 * `:NAME` for a kernel. `build@TEXT` is the build of any program that holds TEXT.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The API fixes the signatures, and most arguments mean nothing here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define EXPORT __attribute__((visibility("default")))

/* Every handle is one of these. */
struct object {
    const cl_icd_dispatch *dispatch;
    atomic_int references;
    const char *form; /* what a program, or a kernel's program, was made from */
    char *bytes;      /* a buffer's contents, a program's input or a kernel's name */
    size_t size;
    void *context;
    int arguments; /* a kernel's, or -1 if that is not known */
};

static const cl_icd_dispatch dispatch;
static struct object the_platform = {.dispatch = &dispatch}, the_device = {.dispatch = &dispatch};
static int steered;

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static int names(const char *variable, const char *point, const struct object *program) {
    const char *wanted = getenv(variable);
    if (!wanted) return 0;
    size_t length = strcspn(wanted, "@");
    if (strncmp(wanted, point, length) || (point[length] && point[length] != ':')) return 0;
    const char *text = wanted + length;
    return !*text || (program && memmem(program->bytes, program->size, text + 1, strlen(text + 1)));
}

/* Passes a point, and gives the status that the call is to return. */
static cl_int pass(const char *step, const struct object *program, const struct object *kernel) {
    if (!steered) return CL_SUCCESS;
    char point[256];
    const struct object *made = kernel ? kernel : program;
    snprintf(point, sizeof point, "%s%s%s%s%s", step, made ? ":" : "", made ? made->form : "",
             kernel ? ":" : "", kernel ? kernel->bytes : "");
    FILE *log = getenv("FAKE_LOG") ? fopen(getenv("FAKE_LOG"), "a") : NULL;
    if (log) {
        fprintf(log, "%s\n", point);
        fclose(log);
    }
    if (getenv("FAKE_NOISE")) {
        dprintf(STDOUT_FILENO, "%s\n", getenv("FAKE_NOISE"));
        dprintf(STDERR_FILENO, "%s\n", getenv("FAKE_NOISE"));
    }
    if (names("FAKE_CRASH", point, program)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    while (names("FAKE_HANG", point, program)) pause();
    return names("FAKE_FAIL", point, program) ? atoi(setting("FAKE_CODE", "-5")) : CL_SUCCESS;
}

/* A launch must cost next to nothing in a null driver, so the variables are looked for once. */
__attribute__((constructor)) static void start(void) {
    steered = getenv("FAKE_CRASH") || getenv("FAKE_HANG") || getenv("FAKE_FAIL") ||
              getenv("FAKE_NOISE") || getenv("FAKE_LOG");
}

__attribute__((destructor)) static void stop(void) { pass("exit", NULL, NULL); }

static struct object *make(void *context, const char *form, const void *bytes, size_t size) {
    struct object *object = malloc(sizeof *object);
    *object = (struct object){&dispatch, 1, form, calloc(size + 1, 1), size, context, -1};
    if (bytes) memcpy(object->bytes, bytes, size);
    return object;
}

static cl_int retain(void *handle) {
    ((struct object *)handle)->references++;
    return CL_SUCCESS;
}

static cl_int release(void *handle) {
    struct object *object = handle;
    if (--object->references == 0) {
        free(object->bytes);
        free(object);
    }
    return CL_SUCCESS;
}

static cl_int succeed(void *handle) { return CL_SUCCESS; }

/* Hands out a new object, unless `status` is an error. */
static void *created(struct object *object, cl_int status, cl_int *error) {
    if (error) *error = status;
    if (status == CL_SUCCESS) return object;
    release(object);
    return NULL;
}

static cl_int done(cl_event *event) {
    if (event) *event = (cl_event)make(NULL, "", NULL, 0);
    return CL_SUCCESS;
}

#define QUERY cl_uint what, size_t room, void *out, size_t *needed
#define VALUE(type, ...) return answer(&(type){__VA_ARGS__}, sizeof(type), room, out, needed)
#define TEXT(text) return answer(text, strlen(text) + 1, room, out, needed)

static cl_int answer(const void *value, size_t size, size_t room, void *out, size_t *needed) {
    if (needed) *needed = size;
    if (out && room < size) return CL_INVALID_VALUE;
    if (out) memcpy(out, value, size);
    return CL_SUCCESS;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (count) *count = 1;
    if (platforms) *platforms = (cl_platform_id)&the_platform;
    return pass("platforms", NULL, NULL);
}

static cl_int platform_info(cl_platform_id platform, QUERY) {
    switch (what) {
    case CL_PLATFORM_NAME: TEXT(setting("FAKE_PLATFORM", "Fake Platform"));
    case CL_PLATFORM_VENDOR: TEXT("clforge tests");
    case CL_PLATFORM_VERSION: TEXT("OpenCL 3.0 fake");
    case CL_PLATFORM_PROFILE: TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS: TEXT("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: TEXT("FAKE");
    default: return CL_INVALID_VALUE;
    }
}

static cl_device_type device_type(void) {
    return strcmp(setting("FAKE_TYPE", "gpu"), "cpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count) {
    if (!(type & (device_type() | CL_DEVICE_TYPE_DEFAULT))) return CL_DEVICE_NOT_FOUND;
    if (count) *count = 1;
    if (devices) *devices = (cl_device_id)&the_device;
    return pass("devices", NULL, NULL);
}

typedef size_t sizes[3];

static cl_int device_info(cl_device_id device, QUERY) {
    switch (what) {
    case CL_DEVICE_NAME: TEXT(setting("FAKE_NAME", "Fake Device"));
    case CL_DEVICE_VENDOR: TEXT("clforge tests");
    case CL_DEVICE_VERSION: TEXT(setting("FAKE_VERSION", "OpenCL 3.0 fake"));
    case CL_DEVICE_OPENCL_C_VERSION: TEXT("OpenCL C 1.2 ");
    case CL_DRIVER_VERSION: TEXT(setting("FAKE_DRIVER_VERSION", "1.0"));
    case CL_DEVICE_PROFILE: TEXT("FULL_PROFILE");
    case CL_DEVICE_IL_VERSION: TEXT(setting("FAKE_IL", ""));
    case CL_DEVICE_EXTENSIONS: TEXT(setting("FAKE_EXTENSIONS", "cl_khr_fp64"));
    case CL_DEVICE_TYPE: VALUE(cl_device_type, device_type());
    case CL_DEVICE_PLATFORM: VALUE(void *, &the_platform);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT:
    case CL_DEVICE_MAX_COMPUTE_UNITS: VALUE(cl_uint, 1);
    case CL_DEVICE_ADDRESS_BITS: VALUE(cl_uint, 64);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: VALUE(cl_uint, 3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES: VALUE(sizes, 1024, 1024, 1024);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: VALUE(size_t, 1024);
    case CL_DEVICE_LOCAL_MEM_SIZE: VALUE(cl_ulong, 1 << 16);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: VALUE(cl_ulong, 1 << 30);
    default: return CL_INVALID_VALUE;
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *error) {
    return created(make(NULL, "", NULL, 0), pass("context", NULL, NULL), error);
}

static cl_int context_info(cl_context context, QUERY) {
    switch (what) {
    case CL_CONTEXT_NUM_DEVICES: VALUE(cl_uint, 1);
    case CL_CONTEXT_DEVICES: VALUE(void *, &the_device);
    default: return CL_INVALID_VALUE;
    }
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *error) {
    return created(make(context, "", NULL, 0), CL_SUCCESS, error);
}

static cl_command_queue create_queue_2(cl_context context, cl_device_id device,
                                       const cl_queue_properties *properties, cl_int *error) {
    return create_queue(context, device, 0, error);
}

static cl_int queue_info(cl_command_queue queue, QUERY) {
    switch (what) {
    case CL_QUEUE_DEVICE: VALUE(void *, &the_device);
    case CL_QUEUE_CONTEXT: VALUE(void *, ((struct object *)queue)->context);
    default: return CL_INVALID_VALUE;
    }
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *error) {
    return created(make(context, "", host, size), CL_SUCCESS, error);
}

static cl_int buffer_info(cl_mem buffer, QUERY) {
    if (what == CL_MEM_SIZE) VALUE(size_t, ((struct object *)buffer)->size);
    return CL_INVALID_VALUE;
}

#define EVENTS cl_uint waits, const cl_event *wait_list, cl_event *event

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *host, EVENTS) {
    memcpy(host, ((struct object *)buffer)->bytes + offset, size);
    return done(event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, EVENTS) {
    memcpy(((struct object *)buffer)->bytes + offset, host, size);
    return done(event);
}

static cl_program create_program(struct object *program, cl_int *error) {
    return created(program, pass("create", program, NULL), error);
}

static cl_program from_source(cl_context context, cl_uint count, const char **texts,
                              const size_t *lengths, cl_int *error) {
    size_t length = lengths && *lengths ? *lengths : strlen(*texts);
    return create_program(make(context, "source", *texts, length), error);
}

static cl_program from_il(cl_context context, const void *il, size_t length, cl_int *error) {
    return create_program(make(context, "il", il, length), error);
}

static cl_program from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                              const size_t *lengths, const unsigned char **binaries,
                              cl_int *statuses, cl_int *error) {
    if (statuses) *statuses = CL_SUCCESS;
    return create_program(make(context, "binary", *binaries, *lengths), error);
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data) {
    return pass("build", (struct object *)program, NULL);
}

/* Finds kernels only where the text spells out `kernel void NAME`. */
static cl_int kernel_names(const struct object *program, size_t room, void *out, size_t *needed) {
    char *list = calloc(program->size + 1, 1), *end = list;
    for (const char *at = program->bytes; (at = strstr(at, "kernel void "));) {
        at += strlen("kernel void ");
        end += sprintf(end, "%s%.*s", end == list ? "" : ";", (int)strcspn(at, "( \n"), at);
    }
    cl_int status = answer(list, strlen(list) + 1, room, out, needed);
    free(list);
    return status;
}

/* A program's binary is whatever it was made from. */
static cl_int program_info(cl_program handle, QUERY) {
    struct object *program = (struct object *)handle;
    switch (what) {
    case CL_PROGRAM_NUM_DEVICES: VALUE(cl_uint, 1);
    case CL_PROGRAM_DEVICES: VALUE(void *, &the_device);
    case CL_PROGRAM_CONTEXT: VALUE(void *, program->context);
    case CL_PROGRAM_KERNEL_NAMES: return kernel_names(program, room, out, needed);
    case CL_PROGRAM_BINARY_SIZES: VALUE(size_t, program->size);
    case CL_PROGRAM_BINARIES:
        if (needed) *needed = sizeof(void *);
        if (out) memcpy(*(void **)out, program->bytes, program->size);
        return CL_SUCCESS;
    default: return CL_INVALID_VALUE;
    }
}

static cl_int build_info(cl_program program, cl_device_id device, QUERY) {
    if (what == CL_PROGRAM_BUILD_LOG) TEXT("the fake driver's log");
    return CL_INVALID_VALUE;
}

/* Counts the commas after `void NAME(`, if the text has that. */
static int count_arguments(const struct object *program, const char *name) {
    if (getenv("FAKE_ARGS")) return atoi(getenv("FAKE_ARGS"));
    char start[256];
    snprintf(start, sizeof start, "void %s(", name);
    const char *at = strstr(program->bytes, start);
    if (!at) return -1;
    at += strlen(start);
    int count = *at != ')';
    for (; *at && *at != ')'; at++) count += *at == ',';
    return count;
}

static cl_kernel create_kernel(cl_program handle, const char *name, cl_int *error) {
    struct object *program = (struct object *)handle;
    struct object *kernel = make(program->context, program->form, name, strlen(name));
    kernel->arguments = count_arguments(program, name);
    return created(kernel, pass("kernel", program, kernel), error);
}

static cl_int kernel_info(cl_kernel handle, QUERY) {
    struct object *kernel = (struct object *)handle;
    if (what == CL_KERNEL_FUNCTION_NAME) TEXT(kernel->bytes);
    if (what == CL_KERNEL_NUM_ARGS && kernel->arguments >= 0) VALUE(cl_uint, kernel->arguments);
    return CL_INVALID_VALUE;
}

static cl_int argument_info(cl_kernel kernel, cl_uint index, QUERY) {
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

static cl_int work_group_info(cl_kernel kernel, cl_device_id device, QUERY) {
    switch (what) {
    case CL_KERNEL_WORK_GROUP_SIZE: VALUE(size_t, 1024);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: VALUE(sizes, 0, 0, 0);
    case CL_KERNEL_LOCAL_MEM_SIZE: VALUE(cl_ulong, 0);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    return CL_SUCCESS;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, EVENTS) {
    cl_int status = pass("launch", NULL, (struct object *)kernel);
    return status == CL_SUCCESS ? done(event) : status;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) { return CL_SUCCESS; }

/* A loader calls through the table without looking, so what is left out must still answer. */
static cl_mem no_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       const cl_image_desc *description, void *host, cl_int *error) {
    return created(make(context, "", NULL, 0), CL_INVALID_OPERATION, error);
}

EXPORT void *clGetExtensionFunctionAddress(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return (void *)get_platforms;
    if (!strcmp(name, "clGetPlatformInfo")) return (void *)platform_info;
    return NULL;
}

static void *platform_function(cl_platform_id platform, const char *name) { return NULL; }

#define COUNTED(Kind) .clRetain##Kind = (void *)retain, .clRelease##Kind = (void *)release

static const cl_icd_dispatch dispatch = {
    COUNTED(Context),
    COUNTED(CommandQueue),
    COUNTED(MemObject),
    COUNTED(Program),
    COUNTED(Kernel),
    COUNTED(Event),
    .clRetainDevice = (void *)succeed,
    .clReleaseDevice = (void *)succeed,
    .clFlush = (void *)succeed,
    .clFinish = (void *)succeed,
    .clGetPlatformIDs = get_platforms,
    .clGetPlatformInfo = platform_info,
    .clGetDeviceIDs = get_devices,
    .clGetDeviceInfo = device_info,
    .clCreateContext = create_context,
    .clGetContextInfo = context_info,
    .clCreateCommandQueue = create_queue,
    .clCreateCommandQueueWithProperties = create_queue_2,
    .clGetCommandQueueInfo = queue_info,
    .clCreateBuffer = create_buffer,
    .clCreateImage = no_image,
    .clGetMemObjectInfo = buffer_info,
    .clEnqueueReadBuffer = read_buffer,
    .clEnqueueWriteBuffer = write_buffer,
    .clCreateProgramWithSource = from_source,
    .clCreateProgramWithIL = from_il,
    .clCreateProgramWithBinary = from_binary,
    .clBuildProgram = build,
    .clGetProgramInfo = program_info,
    .clGetProgramBuildInfo = build_info,
    .clCreateKernel = create_kernel,
    .clGetKernelInfo = kernel_info,
    .clGetKernelArgInfo = argument_info,
    .clGetKernelWorkGroupInfo = work_group_info,
    .clSetKernelArg = set_argument,
    .clEnqueueNDRangeKernel = launch,
    .clWaitForEvents = wait_for_events,
    .clGetExtensionFunctionAddressForPlatform = platform_function,
};
