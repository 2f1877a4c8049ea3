//! Files on disk: inputs read in place, and outputs that appear whole or not at all.

use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;
use uescope::{ByteSource, NamedSource};

struct DiskFile {
    file: File,
    size: u64,
}

impl ByteSource for DiskFile {
    fn size(&self) -> u64 {
        self.size
    }

    #[cfg(unix)]
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset)
    }

    #[cfg(windows)]
    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        use std::os::windows::fs::FileExt;
        let mut done = 0;
        while done < buffer.len() {
            match self.file.seek_read(&mut buffer[done..], offset + done as u64)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                count => done += count,
            }
        }
        Ok(())
    }
}

/// Opens one file for reading in place.
pub fn open(path: &Path) -> Result<NamedSource> {
    let explain = || format!("cannot open {}", path.display());
    let file = File::open(path).with_context(explain)?;
    let size = file.metadata().with_context(explain)?.len();
    Ok(NamedSource { name: path.to_string_lossy().replace('\\', "/"), bytes: Arc::new(DiskFile { file, size }) })
}

/// Writes beside `path` and renames at the end, so that a failure leaves the old file or none.
pub fn write_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let explain = || format!("cannot write {}", path.display());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `File::create` gives the usual permissions; a temporary file's own are private.
    let partial = tempfile::Builder::new()
        .prefix(".partial-")
        .make_in(folder, |path| File::create_new(path))
        .with_context(explain)?;
    let mut writer = BufWriter::with_capacity(256 << 10, partial);
    let result = write(&mut writer)?;
    let partial = writer.into_inner().map_err(|error| error.into_error()).with_context(explain)?;
    partial.persist(path).map_err(|error| error.error).with_context(explain)?;
    Ok(result)
}
