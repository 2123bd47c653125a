//! The frame of a pack: a header, a directory, and a body that is read only where it is needed.

use super::wire::{self, VERSION, wire_struct};
use super::{Blob, Bytes, Entry, blob::damaged, fingerprint_types, schema};
use crate::error::{Error, ErrorKind, Result};
use crate::sys::checksum;

/// The NUL makes version control treat a pack as binary.
pub(super) const MAGIC: &[u8; 8] = b"CLFORGE\0";
const HEADER_LEN: usize = 36;

#[derive(Clone, Debug)]
struct Listing {
    name: String,
    record: Blob,
}
wire_struct!(Listing: name, record);

/// A pack whose directory has been read and checked. Programs are read on request.
#[derive(Clone)]
pub(crate) struct Index {
    bytes: Bytes,
    body_start: usize,
    pub(super) version: u32,
    listings: Vec<Listing>,
}

impl Index {
    pub(crate) fn open(bytes: Bytes) -> Result<Self> {
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            return Err(Error::new(ErrorKind::Pack, "this is not a clforge pack")
                .help("packs are written by `clforge compile` and by `Build`"));
        };
        let cut_short = || damaged("it is cut short");
        let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let version = u32::from_le_bytes(*version);
        if !(1..=VERSION).contains(&version) {
            let message = format!(
                "the pack has format version {version}, and this clforge reads versions 1 to {VERSION}"
            );
            return Err(Error::new(ErrorKind::Pack, message).help("upgrade clforge"));
        }
        let (fields, rest) = rest.split_first_chunk::<24>().ok_or_else(cut_short)?;
        let [total, directory_len, sum] =
            std::array::from_fn(|field| u64::from_le_bytes(fields.as_chunks().0[field]));
        if total != bytes.len() as u64 {
            let found = bytes.len();
            return Err(damaged(&format!("it has {found} bytes, not {total}")));
        }
        let directory = usize::try_from(directory_len)
            .ok()
            .and_then(|length| rest.get(..length))
            .filter(|directory| checksum(directory) == sum)
            .ok_or_else(|| damaged("its directory's checksum does not match"))?;
        let body_start = HEADER_LEN + directory.len();
        let listings = wire::decode(directory, &bytes, body_start, version)
            .ok_or_else(|| damaged("its directory cannot be read"))?;
        Ok(Self {
            bytes,
            body_start,
            version,
            listings,
        })
    }

    /// The whole pack.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn len(&self) -> usize {
        self.listings.len()
    }

    /// The programs' names, in order.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.listings.iter().map(|listing| listing.name.as_str())
    }

    /// Reads one program's record. Its blobs are checked when they are used.
    pub(crate) fn entry(&self, position: usize) -> Result<Entry> {
        let Listing { name, record } =
            (self.listings.get(position)).ok_or_else(|| damaged("a program is missing from it"))?;
        let place = |error: Error| error.note(format!("in `{name}`"));
        let record = record.get().map_err(place)?;
        let mut entry = wire::decode::<Entry>(record, &self.bytes, self.body_start, self.version)
            .filter(|entry| entry.interface.name == *name && schema::is_closed(&entry.interface))
            .ok_or_else(|| place(damaged("a record cannot be read")))?;
        if self.version == 1 {
            fingerprint_types(&mut entry.interface);
        }
        Ok(entry)
    }
}

pub(super) fn encode(programs: &[Entry]) -> Vec<u8> {
    let mut body = Vec::new();
    let listings = programs.iter().map(|entry| Listing {
        name: entry.interface.name.clone(),
        record: Blob::new(wire::encode(entry, &mut body)),
    });
    let directory = wire::encode(&listings.collect::<Vec<_>>(), &mut body);
    let total = HEADER_LEN + directory.len() + body.len();
    let fields = [total as u64, directory.len() as u64, checksum(&directory)].map(u64::to_le_bytes);
    let version = VERSION.to_le_bytes();
    [
        MAGIC,
        &version[..],
        fields.as_flattened(),
        &directory,
        &body,
    ]
    .concat()
}
