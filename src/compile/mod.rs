//! Runs external compilers, and validates and caches what they make.
