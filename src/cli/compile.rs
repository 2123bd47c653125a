//! `clforge compile`.

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> crate::Result<super::output::Outcome> {
    Err(crate::Error::new(
        crate::ErrorKind::Config,
        "not written yet",
    ))
}
