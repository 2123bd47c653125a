// Amplifies samples twice with the same kernel: from C++, then from Rust.

#include <clforge/opencl.h>
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <iostream>
#include <vector>

#include "kernels.h"
#include "kernels/gain.h"

extern "C" bool rust_amplify(cl_int *samples, size_t count);

static void amplify(std::vector<cl_int> &samples) {
    cl::Program program(reinterpret_cast<const char *>(kernels_amplify_source));
    program.build(reinterpret_cast<const char *>(kernels_amplify_options));
    cl::Buffer buffer(samples.begin(), samples.end(), false);
    cl::KernelFunctor<cl::Buffer> kernel(program, "amplify");
    kernel(cl::EnqueueArgs(cl::NDRange(samples.size())), buffer);
    cl::copy(buffer, samples.begin(), samples.end());
}

int main() {
    std::vector<cl_int> samples{1, 2};
    amplify(samples);
    std::cout << "C++: " << samples[0] << ' ' << samples[1] << '\n';
    if (!rust_amplify(samples.data(), samples.size())) return 1;
    std::cout << "Rust: " << samples[0] << ' ' << samples[1] << '\n';
    return samples == std::vector<cl_int>{GAIN * GAIN, 2 * GAIN * GAIN} ? 0 : 1;
}
