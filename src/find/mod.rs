//! Finds OpenCL for a target and plans how to link it.
