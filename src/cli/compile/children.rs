//! Asks drivers for binaries in child processes, one for each program, so that several compile at
//! once and a crash or a hang is laid at the right program's door.

use crate::build::ship::drivers::{self, Described, Drivers, Request};
use crate::build::ship::pocl;
use crate::cli::worker::{Job, Link, Worker};
use crate::compile::Scratch;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Pack};
use crate::store;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Carries the program to the child, and its binary back.
const PACK: &str = "program.clpack";

/// Holds the time that a child may take.
pub(super) struct Children(pub(super) Duration);

impl Drivers for Children {
    fn describe(&self, selector: &str) -> Result<Vec<Described>> {
        Worker::new(self.0)?.ask(&DescribeJob(selector.to_owned()))
    }

    fn binary(&self, request: &Request, entry: &Entry) -> Result<Artifact> {
        let cache = Scratch::new(&pocl::neutral_folder())?;
        let mut worker = Worker::new(self.0)?;
        let mut ask = |request: Request| {
            send(worker.folder(), entry.clone())?;
            worker.ask(&BinaryJob(request, cache.path().to_owned()))
        };
        let mut first = request.clone();
        if let Some(launches) = &mut first.launches {
            launches.small_grids = true;
            ask(first)?;
        }
        ask(request.clone())?;
        receive(worker.folder())?.artifacts.pop().ok_or_else(lost)
    }

    fn shares_a_process(&self) -> bool {
        false
    }
}

#[derive(Serialize, Deserialize)]
pub(in crate::cli) struct DescribeJob(String);

impl Job for DescribeJob {
    type Message = Vec<Described>;

    fn work(self, link: &Link<Self::Message>) -> Result<()> {
        link.send(&drivers::describe(&self.0)?);
        Ok(())
    }
}

/// With a folder for PoCL's cache, which the parent removes even if the child crashes.
#[derive(Serialize, Deserialize)]
pub(in crate::cli) struct BinaryJob(Request, PathBuf);

impl Job for BinaryJob {
    type Message = ();

    fn work(self, link: &Link<()>) -> Result<()> {
        let mut entry = receive(link.folder())?;
        entry.artifacts = vec![drivers::binary(&self.0, &entry, &self.1)?];
        send(link.folder(), entry)?;
        link.send(&());
        Ok(())
    }
}

fn send(folder: &Path, entry: Entry) -> Result<()> {
    let programs = vec![entry];
    store::write(&folder.join(PACK), &Pack { programs }.to_bytes())
}

fn receive(folder: &Path) -> Result<Entry> {
    Pack::read(&folder.join(PACK))?
        .programs
        .pop()
        .ok_or_else(lost)
}

fn lost() -> Error {
    Error::new(ErrorKind::Io, "a child process left an empty pack")
}
