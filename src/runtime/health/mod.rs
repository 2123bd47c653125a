//! Reports whether this machine can run OpenCL, and what to do if not.
