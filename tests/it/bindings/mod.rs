//! Tests of `bindings`.
