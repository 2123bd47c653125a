/*
 * An OpenCL driver for faults that real ones will not produce on demand, and for devices that are
 * not at hand.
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
 *   FAKE_SOURCES                       a file that gets, for each build of source, the line
 *                                      `// options: OPTIONS` and then the text
 *   FAKE_COMPILER                      a shell command that each build of source runs
 *   FAKE_PROFILE                       a file of platforms and devices to show instead of the one
 *
 * A point is `platforms`, `devices`, `context`, `exit`, or one of `create`, `build`, `kernel` and
 * `launch`. Those four may go on with `:source`, `:il` or `:binary`, and the last two then with
 * `:NAME` for a kernel. `build@TEXT` is the build of any program that holds TEXT.
 *
 * The compiler gets the source on its standard input, and the options in FAKE_OPTIONS. What it prints
 * is the build log, and the build fails unless it exits with 0. If it writes a shared library to the
 * path in FAKE_OUTPUT, a launch calls the kernel there for each work-item in turn. That serves for
 * one dimension, two buffers or images, and the built-in functions of `fake_builtins.h`.
 *
 * A profile has a line `[platform]` or `[device]` before the answers of each, which are lines such as
 * `NAME=gfx1100` for CL_DEVICE_NAME. Other lines start with `#`. A query with no answer is refused. A
 * platform has only the entry points and program queries of its version, and a launch is held to the
 * device's limits on work-groups.
 */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* The API fixes the signatures, and most arguments mean nothing here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define EXPORT __attribute__((visibility("default")))

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A platform or a device. */
struct section {
    const cl_icd_dispatch *dispatch;
    struct section *platform; /* a device's, or null */
    int version;              /* a platform's, such as 12 for OpenCL 1.2 */
    cl_icd_dispatch entries;  /* a platform's */
    size_t count;
    struct {
        const char *key, *value;
    } answers[32];
};

/* Every other handle. */
struct object {
    const cl_icd_dispatch *dispatch;
    atomic_int references;
    const char *form; /* what a program, or a kernel's program, was made from */
    char *bytes;      /* a buffer's contents, a program's input or a kernel's name */
    size_t size;
    void *context;
    int arguments; /* a kernel's, or -1 if that is not known */
    struct section *device;
    char *log;                /* a program's, from FAKE_COMPILER */
    void *code;               /* a program's library or a kernel's function, from FAKE_COMPILER */
    struct object *memory[2]; /* the arguments of a kernel that has code */
    size_t width;             /* an image's */
    int has_required_size;    /* whether a kernel's program has `reqd_work_group_size` anywhere */
};

static const cl_icd_dispatch dispatch;
static struct section sections[32];
static size_t section_count;
static int steered, has_profile;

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

static const char *lookup(const struct section *section, const char *key) {
    for (size_t i = 0; i < section->count; i++)
        if (!strcmp(section->answers[i].key, key)) return section->answers[i].value;
    return NULL;
}

enum form { STRING, UINT, ULONG, SIZES, TYPE, LANGUAGES };

struct query {
    cl_uint code;
    const char *key;
    enum form form;
};

#define PLATFORM(key) {CL_PLATFORM_##key, #key, STRING}
#define DEVICE(key, form) {CL_DEVICE_##key, #key, form}

/* The queries that a section can answer. */
static const struct query queries[] = {
    PLATFORM(NAME),
    PLATFORM(VENDOR),
    PLATFORM(VERSION),
    {CL_DRIVER_VERSION, "DRIVER_VERSION", STRING},
    DEVICE(NAME, STRING),
    DEVICE(VENDOR, STRING),
    DEVICE(VERSION, STRING),
    DEVICE(PROFILE, STRING),
    DEVICE(OPENCL_C_VERSION, STRING),
    DEVICE(OPENCL_C_ALL_VERSIONS, LANGUAGES),
    DEVICE(IL_VERSION, STRING),
    DEVICE(EXTENSIONS, STRING),
    DEVICE(TYPE, TYPE),
    DEVICE(VENDOR_ID, UINT),
    DEVICE(ADDRESS_BITS, UINT),
    DEVICE(IMAGE_SUPPORT, UINT),
    DEVICE(HOST_UNIFIED_MEMORY, UINT),
    DEVICE(NON_UNIFORM_WORK_GROUP_SUPPORT, UINT),
    DEVICE(MAX_COMPUTE_UNITS, UINT),
    DEVICE(MAX_WORK_ITEM_SIZES, SIZES),
    DEVICE(MAX_WORK_GROUP_SIZE, SIZES),
    DEVICE(LOCAL_MEM_SIZE, ULONG),
    DEVICE(GLOBAL_MEM_SIZE, ULONG),
    DEVICE(MAX_MEM_ALLOC_SIZE, ULONG),
    DEVICE(BOARD_NAME_AMD, STRING),
    DEVICE(MAX_WORK_GROUP_SIZE_AMD, SIZES),
    DEVICE(PCIE_ID_AMD, UINT),
    DEVICE(COMPUTE_CAPABILITY_MAJOR_NV, UINT),
    DEVICE(COMPUTE_CAPABILITY_MINOR_NV, UINT),
    DEVICE(ID_INTEL, UINT),
    DEVICE(IP_VERSION_INTEL, UINT),
};

static void give_up(const char *why, const char *what) {
    fprintf(stderr, "the fake driver: %s: %s\n", why, what);
    abort();
}

static void add_answer(struct section *section, const char *key, const char *value) {
    if (lookup(section, key)) give_up("answered twice", key);
    section->answers[section->count].key = key;
    section->answers[section->count++].value = value;
}

static void read_line(char *line, struct section **platform) {
    int is_platform = !strcmp(line, "[platform]");
    if (is_platform || (*platform && !strcmp(line, "[device]"))) {
        if (section_count == COUNT(sections)) give_up("too many sections", line);
        struct section *section = &sections[section_count++];
        if (is_platform) *platform = section;
        else section->platform = *platform;
        section->dispatch = &(*platform)->entries;
        return;
    }
    const char *key = strsep(&line, "=");
    int is_known = 0;
    for (size_t i = 0; i < COUNT(queries); i++) is_known |= !strcmp(queries[i].key, key);
    if (!line || !is_known || !*platform) give_up("not an answer", key);
    add_answer(&sections[section_count - 1], key, line);
}

/* All that a file holds, as a string. This closes the file. */
static char *read_all(int file) {
    off_t size = lseek(file, 0, SEEK_END);
    char *text = calloc(size + 1, 1);
    if (size < 0 || pread(file, text, size, 0) != size) give_up("cannot read", strerror(errno));
    close(file);
    return text;
}

__attribute__((format(printf, 1, 2))) static char *format(const char *pattern, ...) {
    char *text;
    va_list values;
    va_start(values, pattern);
    if (vasprintf(&text, pattern, values) < 0) give_up("cannot format", pattern);
    va_end(values);
    return text;
}

static void read_profile(char *text) {
    struct section *platform = NULL;
    for (char *line; (line = strsep(&text, "\n"));)
        if (*line && *line != '#') read_line(line, &platform);
}

static void make_default_profile(void) {
    static char fixed[] = "[platform]\nVENDOR=clforge tests\nVERSION=OpenCL 3.0 fake\n"
                          "[device]\nVENDOR=clforge tests\nOPENCL_C_VERSION=OpenCL C 1.2 \n"
                          "PROFILE=FULL_PROFILE\nIMAGE_SUPPORT=1\nMAX_COMPUTE_UNITS=1\nADDRESS_BITS=64\n"
                          "MAX_WORK_ITEM_SIZES=1024 1024 1024\nMAX_WORK_GROUP_SIZE=1024\n"
                          "LOCAL_MEM_SIZE=0x10000\nGLOBAL_MEM_SIZE=0x40000000\nMAX_MEM_ALLOC_SIZE=0x40000000";
    read_profile(fixed);
    struct section *platform = &sections[0], *device = &sections[1];
    add_answer(platform, "NAME", setting("FAKE_PLATFORM", "Fake Platform"));
    add_answer(device, "NAME", setting("FAKE_NAME", "Fake Device"));
    add_answer(device, "TYPE", setting("FAKE_TYPE", "gpu"));
    add_answer(device, "VERSION", setting("FAKE_VERSION", "OpenCL 3.0 fake"));
    add_answer(device, "DRIVER_VERSION", setting("FAKE_DRIVER_VERSION", "1.0"));
    add_answer(device, "IL_VERSION", setting("FAKE_IL", ""));
    add_answer(device, "EXTENSIONS", setting("FAKE_EXTENSIONS", "cl_khr_fp64"));
}

/* The table grew with each version, and an older driver's has nothing past its own end. */
static void fill_entries(struct section *platform) {
    int major = 0, minor = 0;
    sscanf(lookup(platform, "VERSION"), "OpenCL %d.%d", &major, &minor);
    platform->version = 10 * major + minor;
    size_t size = platform->version < 12   ? offsetof(cl_icd_dispatch, clCreateSubDevices)
                  : platform->version < 20 ? offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties)
                  : platform->version < 21 ? offsetof(cl_icd_dispatch, clCloneKernel)
                                           : sizeof dispatch;
    memcpy(&platform->entries, &dispatch, size);
}

/* A launch must cost next to nothing in a null driver, so the variables are looked for once. */
__attribute__((constructor)) static void start(void) {
    steered = getenv("FAKE_CRASH") || getenv("FAKE_HANG") || getenv("FAKE_FAIL") ||
              getenv("FAKE_NOISE") || getenv("FAKE_LOG");
    const char *path = getenv("FAKE_PROFILE");
    has_profile = path != NULL;
    if (path) read_profile(read_all(open(path, O_RDONLY | O_CLOEXEC)));
    else make_default_profile();
    for (size_t i = 0; i < section_count; i++)
        if (!sections[i].platform) fill_entries(&sections[i]);
}

__attribute__((destructor)) static void stop(void) { pass("exit", NULL, NULL); }

static struct object *make_on(struct section *device, const char *form, const void *bytes, size_t size) {
    struct object *object = malloc(sizeof *object);
    *object = (struct object){.dispatch = device->dispatch, .references = 1, .form = form,
                              .bytes = calloc(size + 1, 1), .size = size, .arguments = -1,
                              .device = device};
    if (bytes) memcpy(object->bytes, bytes, size);
    return object;
}

/* An object in the context that `parent` is, or is in. */
static struct object *make(void *parent, const char *form, const void *bytes, size_t size) {
    struct object *object = make_on(((struct object *)parent)->device, form, bytes, size);
    object->context = ((struct object *)parent)->context;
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
        free(object->log);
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

static cl_int done(cl_command_queue queue, cl_event *event) {
    if (event) *event = (cl_event)make(queue, "", NULL, 0);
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

typedef size_t sizes[3];

/* Reads up to three numbers, and gives their count. */
static size_t read_sizes(const char *text, sizes list) {
    return sscanf(text, "%zu %zu %zu", &list[0], &list[1], &list[2]);
}

static cl_device_type device_type(const struct section *device) {
    const char *type = lookup(device, "TYPE");
    if (!strcmp(type, "accelerator")) return CL_DEVICE_TYPE_ACCELERATOR;
    return strcmp(type, "cpu") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

static cl_int answer_languages(const char *text, size_t room, void *out, size_t *needed) {
    cl_name_version list[8];
    size_t count = 0;
    int major, minor, length;
    for (; count < COUNT(list) && sscanf(text, "%d.%d%n", &major, &minor, &length) == 2; text += length)
        list[count++] = (cl_name_version){CL_MAKE_VERSION(major, minor, 0), "OpenCL C"};
    return answer(list, count * sizeof *list, room, out, needed);
}

static cl_int section_info(const struct section *section, QUERY) {
    for (const struct query *query = queries; query < queries + COUNT(queries); query++) {
        const char *text = query->code == what ? lookup(section, query->key) : NULL;
        if (!text) continue;
        sizes list;
        switch (query->form) {
        case STRING: TEXT(text);
        case UINT: VALUE(cl_uint, strtoul(text, NULL, 0));
        case ULONG: VALUE(cl_ulong, strtoull(text, NULL, 0));
        case SIZES: return answer(list, read_sizes(text, list) * sizeof *list, room, out, needed);
        case TYPE: VALUE(cl_device_type, device_type(section));
        case LANGUAGES: return answer_languages(text, room, out, needed);
        }
    }
    return CL_INVALID_VALUE;
}

/* Lists the devices of these types on `platform`, or with none the platforms. */
static cl_uint list_sections(void *platform, cl_device_type type, cl_uint room, void **handles) {
    cl_uint found = 0;
    for (struct section *one = sections; one < sections + section_count; one++) {
        if (one->platform != platform) continue;
        if (platform && !(type & (device_type(one) | CL_DEVICE_TYPE_DEFAULT))) continue;
        if (handles && found < room) handles[found] = one;
        found++;
    }
    return found;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    cl_uint found = list_sections(NULL, 0, room, (void **)platforms);
    if (count) *count = found;
    return pass("platforms", NULL, NULL);
}

static cl_int platform_info(cl_platform_id platform, QUERY) {
    switch (what) {
    case CL_PLATFORM_PROFILE: TEXT("FULL_PROFILE");
    case CL_PLATFORM_EXTENSIONS: TEXT("cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR: TEXT("FAKE");
    default: return section_info((struct section *)platform, what, room, out, needed);
    }
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count) {
    cl_uint found = list_sections(platform, type, room, (void **)devices);
    if (!found) return CL_DEVICE_NOT_FOUND;
    if (count) *count = found;
    return pass("devices", NULL, NULL);
}

static cl_int device_info(cl_device_id handle, QUERY) {
    struct section *device = (struct section *)handle;
    switch (what) {
    case CL_DEVICE_PLATFORM: VALUE(void *, device->platform);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE: VALUE(cl_uint, 1);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: VALUE(cl_uint, 3);
    default: return section_info(device, what, room, out, needed);
    }
}

/* A context has only the first of the devices that it is given. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *error) {
    struct object *context = make_on((struct section *)*devices, "", NULL, 0);
    context->context = context;
    return created(context, pass("context", NULL, NULL), error);
}

static cl_int context_info(cl_context context, QUERY) {
    switch (what) {
    case CL_CONTEXT_NUM_DEVICES: VALUE(cl_uint, 1);
    case CL_CONTEXT_DEVICES: VALUE(void *, ((struct object *)context)->device);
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
    case CL_QUEUE_DEVICE: VALUE(void *, ((struct object *)queue)->device);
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
    return done(queue, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *host, EVENTS) {
    memcpy(((struct object *)buffer)->bytes + offset, host, size);
    return done(queue, event);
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

static void write_all(int file, const char *bytes, size_t size) {
    if (write(file, bytes, size) != (ssize_t)size) give_up("cannot write", strerror(errno));
}

/* One write, so that the records of several threads do not mix. */
static void record_source(const char *path, const struct object *program, const char *options) {
    char *record = format("// options: %s\n%s\n", options, program->bytes);
    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    write_all(file, record, strlen(record));
    close(file);
    free(record);
}

/* The streams are files, so neither side can block, and `env` sets the variables in the child alone. */
static cl_int compile(const char *command, struct object *program, const char *options) {
    int input = memfd_create("source", MFD_CLOEXEC), log = memfd_create("log", MFD_CLOEXEC);
    write_all(input, program->bytes, program->size);
    lseek(input, 0, SEEK_SET);
    char *library = format("%s/fake-XXXXXX", setting("TMPDIR", "/tmp"));
    close(mkostemp(library, O_CLOEXEC));
    char *words[] = {"env", format("FAKE_OPTIONS=%s", options), format("FAKE_OUTPUT=%s", library),
                     "/bin/sh", "-c", (char *)command, NULL};
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, log, STDERR_FILENO);
    pid_t child;
    int status = posix_spawn(&child, "/usr/bin/env", &streams, NULL, words, environ);
    if (status) give_up("cannot run the compiler", strerror(status));
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) give_up("cannot wait for the compiler", strerror(errno));
    posix_spawn_file_actions_destroy(&streams);
    close(input);
    free(program->log);
    program->log = read_all(log);
    program->code = dlopen(library, RTLD_NOW);
    unlink(library);
    free(library);
    free(words[1]);
    free(words[2]);
    return status ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int build(cl_program handle, cl_uint count, const cl_device_id *devices,
                    const char *options, void (*notify)(cl_program, void *), void *data) {
    struct object *program = (struct object *)handle;
    if (strcmp(program->form, "source")) return pass("build", program, NULL);
    if (!options) options = "";
    const char *sources = getenv("FAKE_SOURCES"), *compiler = getenv("FAKE_COMPILER");
    if (sources) record_source(sources, program, options);
    cl_int status = pass("build", program, NULL);
    return status == CL_SUCCESS && compiler ? compile(compiler, program, options) : status;
}

/* Finds kernels only where the text spells out `kernel void NAME`. */
static char *list_kernels(const struct object *program) {
    char *list = calloc(program->size + 1, 1), *end = list;
    for (const char *at = program->bytes; (at = strstr(at, "kernel void "));) {
        at += strlen("kernel void ");
        end += sprintf(end, "%s%.*s", end == list ? "" : ";", (int)strcspn(at, "( \n"), at);
    }
    return list;
}

static cl_int kernel_names(const struct object *program, size_t room, void *out, size_t *needed) {
    char *list = list_kernels(program);
    cl_int status = answer(list, strlen(list) + 1, room, out, needed);
    free(list);
    return status;
}

/* A program's binary is whatever it was made from. */
static cl_int program_info(cl_program handle, QUERY) {
    struct object *program = (struct object *)handle;
    switch (what) {
    case CL_PROGRAM_NUM_DEVICES: VALUE(cl_uint, 1);
    case CL_PROGRAM_DEVICES: VALUE(void *, program->device);
    case CL_PROGRAM_CONTEXT: VALUE(void *, program->context);
    case CL_PROGRAM_KERNEL_NAMES:
        if (program->device->platform->version < 12) return CL_INVALID_VALUE;
        return kernel_names(program, room, out, needed);
    case CL_PROGRAM_BINARY_SIZES: VALUE(size_t, program->size);
    case CL_PROGRAM_BINARIES:
        if (needed) *needed = sizeof(void *);
        if (out) memcpy(*(void **)out, program->bytes, program->size);
        return CL_SUCCESS;
    default: return CL_INVALID_VALUE;
    }
}

static cl_int build_info(cl_program program, cl_device_id device, QUERY) {
    const char *log = ((struct object *)program)->log;
    if (!log) log = "the fake driver's log";
    if (what == CL_PROGRAM_BUILD_LOG) TEXT(log);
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
    struct object *kernel = make(program, program->form, name, strlen(name));
    kernel->arguments = count_arguments(program, name);
    kernel->has_required_size = strstr(program->bytes, "reqd_work_group_size") != NULL;
    if (program->code) kernel->code = dlsym(program->code, name);
    return created(kernel, pass("kernel", program, kernel), error);
}

static cl_int create_kernels(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count) {
    char *list = list_kernels((struct object *)program), *rest = *list ? list : NULL;
    cl_uint found = 0;
    cl_int status = CL_SUCCESS;
    for (char *name; status == CL_SUCCESS && (name = strsep(&rest, ";")); found++) {
        if (kernels && found == room) status = CL_INVALID_VALUE;
        else if (kernels) kernels[found] = create_kernel(program, name, &status);
    }
    if (count) *count = found;
    free(list);
    return status;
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

/* AMD's driver allows more to a kernel that requires it. */
static size_t work_group_limit(const struct object *kernel) {
    const char *larger = lookup(kernel->device, "MAX_WORK_GROUP_SIZE_AMD");
    return atoi(larger && kernel->has_required_size ? larger : lookup(kernel->device, "MAX_WORK_GROUP_SIZE"));
}

static cl_int work_group_info(cl_kernel kernel, cl_device_id device, QUERY) {
    switch (what) {
    case CL_KERNEL_WORK_GROUP_SIZE: VALUE(size_t, work_group_limit((struct object *)kernel));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: VALUE(sizes, 0, 0, 0);
    case CL_KERNEL_LOCAL_MEM_SIZE: VALUE(cl_ulong, 0);
    default: return CL_INVALID_VALUE;
    }
}

static cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value) {
    struct object *kernel = (struct object *)handle;
    if (!kernel->code) return CL_SUCCESS;
    if (index >= COUNT(kernel->memory)) return CL_INVALID_ARG_INDEX;
    kernel->memory[index] = *(struct object *const *)value;
    return CL_SUCCESS;
}

static cl_int check_local_size(const struct object *kernel, cl_uint dimensions, const size_t *local) {
    sizes limits;
    read_sizes(lookup(kernel->device, "MAX_WORK_ITEM_SIZES"), limits);
    size_t items = 1;
    for (cl_uint i = 0; i < dimensions; i++) {
        if (local[i] > limits[i]) return CL_INVALID_WORK_ITEM_SIZE;
        items *= local[i];
    }
    return items > work_group_limit(kernel) ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

static _Thread_local size_t work_item;

EXPORT size_t fake_global_id(void) { return work_item; }

EXPORT int fake_image_width(const struct object *image) { return image->width; }

EXPORT cl_uint fake_channel(const struct object *image, int x, int y, int channel) {
    return (unsigned char)image->bytes[4 * (y * image->width + x) + channel];
}

static void run(const struct object *kernel, size_t items) {
    void *arguments[COUNT(kernel->memory)] = {0};
    for (size_t i = 0; i < COUNT(arguments); i++) {
        struct object *memory = kernel->memory[i];
        if (memory) arguments[i] = memory->width ? (void *)memory : memory->bytes;
    }
    for (work_item = 0; work_item < items; work_item++)
        ((void (*)(void *, void *))kernel->code)(arguments[0], arguments[1]);
}

static cl_int launch(cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local, EVENTS) {
    struct object *kernel = (struct object *)handle;
    cl_int status = pass("launch", NULL, kernel);
    if (status == CL_SUCCESS && has_profile && local) status = check_local_size(kernel, dimensions, local);
    if (status != CL_SUCCESS) return status;
    if (kernel->code) run(kernel, *global);
    return done(queue, event);
}

static cl_int marker(cl_command_queue queue, EVENTS) { return done(queue, event); }

static cl_int wait_in_queue(cl_command_queue queue, cl_uint count, const cl_event *events) {
    return count && events ? CL_SUCCESS : CL_INVALID_VALUE;
}

static cl_int old_marker(cl_command_queue queue, cl_event *event) {
    return event ? done(queue, event) : CL_INVALID_VALUE;
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) { return CL_SUCCESS; }

/* An image has four bytes a pixel, and is a copy of the host's memory. */
static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t pitch, void *host, cl_int *error) {
    int is_known = format->image_channel_order == CL_RGBA &&
                   format->image_channel_data_type == CL_UNSIGNED_INT8 && !pitch;
    struct object *image = make(context, "", is_known ? host : NULL, 4 * width * height);
    image->width = width;
    return created(image, is_known ? CL_SUCCESS : CL_IMAGE_FORMAT_NOT_SUPPORTED, error);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *error) {
    return create_image_2d(context, flags, format, shape->image_width, shape->image_height,
                           shape->image_row_pitch, host, error);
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
    .clCreateImage = create_image,
    .clCreateImage2D = create_image_2d,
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
    .clCreateKernelsInProgram = create_kernels,
    .clGetKernelInfo = kernel_info,
    .clGetKernelArgInfo = argument_info,
    .clGetKernelWorkGroupInfo = work_group_info,
    .clSetKernelArg = set_argument,
    .clEnqueueNDRangeKernel = launch,
    .clEnqueueMarkerWithWaitList = marker,
    .clEnqueueMarker = old_marker,
    .clEnqueueWaitForEvents = wait_in_queue,
    .clWaitForEvents = wait_for_events,
    .clGetExtensionFunctionAddressForPlatform = platform_function,
};
