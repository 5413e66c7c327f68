/* What every kernel that searches needs from the host. */
#pragma once

#include "gpu/runtime.cuh"
#include "gpu/warp_tables.h"

/* A kernel of one-warp blocks, with few enough registers for `warps` of them on a multiprocessor.
 * Other cards than these hold no more than 16 or 24 blocks, and get registers for 16. Fewer warps
 * can be faster: short of registers, nvcc moves work to the uniform ones, which are slow. */
#if __CUDA_ARCH__ == 800 || (__CUDA_ARCH__ >= 900 && __CUDA_ARCH__ < 1100)
#define WARP_KERNEL(warps) __global__ __launch_bounds__(32, warps)
#else
#define WARP_KERNEL(warps) __global__ __launch_bounds__(32, 16)
#endif

inline bool upload_geometry(DeviceArray<WarpGeometry> *array, Error *error) {
    auto geometry = std::make_unique<WarpGeometry>();
    warp_geometry_build(geometry.get());
    return device_upload(array, geometry.get(), 1, error);
}

inline bool upload_networks(DeviceArray<WarpNetwork> *array, const Network *const *networks,
                            int count, Error *error) {
    auto packed = std::make_unique<WarpNetwork[]>(count);
    for (int i = 0; i < count; i++) warp_network_build(networks[i], &packed[i]);
    return device_upload(array, packed.get(), count, error);
}

/* How many one-warp blocks of the kernel the current GPU holds at once. */
template <typename Kernel> bool resident_warps(Kernel kernel, int *warps, Error *error) {
    const char *doing = "sizing a launch";
    int device = 0, multiprocessors = 0, each = 0;
    bool known =
        cuda_ok(cudaGetDevice(&device), doing, error) &&
        cuda_ok(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
                doing, error) &&
        cuda_ok(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, 32, 0), doing, error);
    *warps = multiprocessors * each;
    return known;
}

/* The device's time between two points of the default stream. */
class Stopwatch {
  public:
    bool start(Error *error) {
        return record(&start_, error);
    }

    /* Call straight after a launch, whose own failure it also reports. */
    bool stop(Error *error) {
        return cuda_ok(cudaGetLastError(), "launching a kernel", error) && record(&stop_, error);
    }

    bool has_stopped(bool *stopped, Error *error) const {
        cudaError_t status = cudaEventQuery(stop_.get());
        *stopped = status == cudaSuccess;
        return status == cudaErrorNotReady || cuda_ok(status, "running a kernel", error);
    }

    /* Waits until it has stopped. */
    bool read(double *seconds, Error *error) const {
        float milliseconds = 0;
        bool ok = cuda_ok(cudaEventSynchronize(stop_.get()), "running a kernel", error) &&
                  cuda_ok(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()), "timing",
                          error);
        *seconds = milliseconds * 1e-3;
        return ok;
    }

  private:
    static bool record(Event *event, Error *error) {
        return (*event || event_create(event, cudaEventDefault, error)) &&
               cuda_ok(cudaEventRecord(event->get()), "recording an event", error);
    }

    Event start_, stop_;
};
