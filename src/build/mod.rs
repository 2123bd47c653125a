//! `Build`: joins the stages for Cargo.
