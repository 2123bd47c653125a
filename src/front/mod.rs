//! The OpenCL C front end: preprocessor, declaration parser, layout and include flattening.
