#pragma once

namespace clcompare {

inline constexpr const char* pinned_advice =
    "Create a staging buffer with CL_MEM_ALLOC_HOST_PTR, map it once with clEnqueueMapBuffer, keep "
    "your data at that pointer, and pass it to clEnqueueWriteBuffer and clEnqueueReadBuffer";
inline constexpr const char* mapped_advice =
    "Create the buffers with CL_MEM_ALLOC_HOST_PTR and reach them with clEnqueueMapBuffer, in "
    "place of clEnqueueWriteBuffer and clEnqueueReadBuffer";

}  // namespace clcompare
