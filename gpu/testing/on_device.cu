/* The parts of gpu/testing/testing.h that need CUDA. */
#include "engine/search/params.h"
#include "gpu/gpu.h"
#include "gpu/resources.cuh"
#include "gpu/testing/survey.cuh"

static WARP_KERNEL(24) void survey_kernel(const __grid_constant__ SearchSetup setup,
                                          const Job *jobs, Survey *surveys) {
    __shared__ WarpMemory shared;
    LaneMemory own;
    Search search = {};
    warp_search_begin(&search, &setup, &shared, &own);
    survey_job(&search, &jobs[blockIdx.x], &surveys[blockIdx.x]);
}

bool gpu_survey(const Network *network, const Job *jobs, int count, Survey *surveys, Error *error) {
    DeviceArray<WarpGeometry> geometry;
    DeviceArray<WarpNetwork> packed;
    DeviceArray<Histories> histories;
    DeviceArray<Bucket> bucket;
    DeviceArray<Job> device_jobs;
    DeviceArray<Survey> device_surveys;
    if (!gpu_select(0, error) || !upload_geometry(&geometry, error) ||
        !upload_networks(&packed, &network, 1, error) || !device_allocate(&histories, 1, error) ||
        !device_allocate(&bucket, 1, error) || !device_upload(&device_jobs, jobs, count, error) ||
        !device_allocate(&device_surveys, count, error))
        return false;
    SearchSetup setup = {params_default(), Table{bucket.get(), 1, 0}, histories.get(),
                         geometry.get(), packed.get()};
    survey_kernel<<<count, TEAM_SIZE>>>(setup, device_jobs.get(), device_surveys.get());
    return cuda_ok(cudaGetLastError(), "launching a kernel", error) &&
           device_download(surveys, device_surveys, count, error);
}

static __global__ void trap_kernel() {
    __trap();
}

bool gpu_cause_sticky_error(Error *error) {
    if (!gpu_select(0, error)) return false;
    trap_kernel<<<1, 1>>>();
    if (!cuda_ok(cudaGetLastError(), "launching a kernel", error)) return false;
    return cudaDeviceSynchronize() != cudaSuccess || fail(error, "the kernel did not trap");
}
