//! JavaScript's files as byte sources. Reads block, which in a browser only a worker may do.

use crate::{ByteSource, NamedSource};
use js_sys::Uint8Array;
use std::cell::RefCell;
use std::io;
use std::sync::{Arc, OnceLock};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync, XmlHttpRequest, XmlHttpRequestResponseType};

#[wasm_bindgen(typescript_custom_section)]
const INPUT: &str = "
/** One file: a Blob, bytes in memory, or else its size with a `url` that serves ranges or a way to `read`. */
export interface Input {
  name: string;
  blob?: Blob;
  bytes?: Uint8Array;
  size?: number;
  url?: string;
  /** A header and its value, by which a change of the file at `url` shows. */
  validator?: [string, string];
  read?(offset: number, length: number): Uint8Array;
}
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Input")]
    #[derive(Clone)]
    pub type Input;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Input) -> String;
    #[wasm_bindgen(method, getter)]
    fn blob(this: &Input) -> Option<Blob>;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &Input) -> Option<Vec<u8>>;
    #[wasm_bindgen(method, getter)]
    fn url(this: &Input) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Input) -> Option<f64>;
    #[wasm_bindgen(method, getter)]
    fn validator(this: &Input) -> Option<Vec<String>>;
    #[wasm_bindgen(method, catch)]
    fn read(this: &Input, offset: f64, length: f64) -> Result<Uint8Array, JsValue>;
}

/// Each read makes a copy outside wasm's memory, so a long one goes in pieces.
const MAX_READ: usize = 16 << 20;

thread_local! {
    static LAST_FAILURE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub fn named_sources(inputs: &[Input]) -> Vec<NamedSource> {
    let bytes = |input: &Input| -> Arc<dyn ByteSource> {
        let (size, kind) = match (input.blob(), input.size(), input.url()) {
            (Some(blob), ..) => (blob.size(), Kind::Blob(blob)),
            (_, Some(size), Some(url)) => (size, Kind::Hosted { url, validator: input.validator() }),
            (_, Some(size), None) => (size, Kind::Callback(input.clone())),
            _ => return Arc::new(input.bytes().unwrap_or_default()),
        };
        Arc::new(Source { name: input.name(), size: size as u64, kind, failure: OnceLock::new() })
    };
    inputs.iter().map(|input| NamedSource { name: input.name(), bytes: bytes(input) }).collect()
}

/// Fails if a read did during `act`. The core takes what it cannot read for missing memory, and carries on.
pub fn with_reads_checked<T>(act: impl FnOnce() -> T) -> Result<T, JsError> {
    LAST_FAILURE.take();
    let result = act();
    LAST_FAILURE.take().map_or(Ok(result), |message| Err(JsError::new(&message)))
}

pub(super) fn io_error(error: JsValue) -> io::Error {
    let message = error.dyn_ref::<js_sys::Error>().map(|error| error.message().into()).or_else(|| error.as_string());
    io::Error::other(message.unwrap_or_else(|| "it failed without a message".to_owned()))
}

enum Kind {
    Blob(Blob),
    Hosted { url: String, validator: Option<Vec<String>> },
    Callback(Input),
}

struct Source {
    name: String,
    size: u64,
    kind: Kind,
    /// After one failure nothing more is tried: the file may have changed, and each try may wait for a dead host.
    failure: OnceLock<String>,
}

impl Source {
    /// Some bytes from `start`, which may be fewer than `length`.
    fn read_some(&self, start: u64, length: u64) -> io::Result<Uint8Array> {
        match &self.kind {
            Kind::Blob(blob) => {
                let slice = blob.slice_with_f64_and_f64(start as f64, (start + length) as f64).map_err(io_error)?;
                let bytes = FileReaderSync::new().map_err(io_error)?.read_as_array_buffer(&slice);
                let gone = |_| io::Error::other("it was changed, moved or removed after it was chosen");
                Ok(Uint8Array::new(&bytes.map_err(gone)?.into()))
            }
            Kind::Hosted { url, validator } => {
                let answer =
                    request_range(url, start, length).map_err(|_| io::Error::other("its host is not reachable"))?;
                self.check_range(&answer, start, validator.as_deref())?;
                Ok(Uint8Array::new(&answer.response().map_err(io_error)?))
            }
            Kind::Callback(input) => input.read(start as f64, length as f64).map_err(io_error),
        }
    }

    fn check_range(&self, answer: &XmlHttpRequest, start: u64, validator: Option<&[String]>) -> io::Result<()> {
        // Asking by name for a header that another origin hides would log an error each time.
        let headers = answer.get_all_response_headers().map_err(io_error)?;
        let header = |name: &str| headers.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
        let is_other_version = matches!(validator, Some([name, value]) if header(name).is_some_and(|now| now != value));
        let is_other_size = |range: &str| !range.ends_with("/*") && !range.ends_with(&format!("/{}", self.size));
        let status = answer.status().map_err(io_error)?;
        Err(io::Error::other(match header("content-range") {
            range if status == 416 || (status == 206 && (is_other_version || range.is_some_and(is_other_size))) => {
                "it has changed on its host".to_owned()
            }
            _ if status != 206 => format!("its host answered {status} to a request for a range"),
            Some(range) if !range.starts_with(&format!("bytes {start}-")) => "its host sent the wrong range".to_owned(),
            _ => return Ok(()),
        }))
    }

    fn fill(&self, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
        while !buffer.is_empty() {
            let bytes = self.read_some(offset, buffer.len().min(MAX_READ) as u64)?;
            let parts = buffer.split_at_mut_checked(bytes.length() as usize).filter(|(piece, _)| !piece.is_empty());
            let (piece, rest) = parts.ok_or_else(|| io::Error::other("its length has changed"))?;
            bytes.copy_to(piece);
            offset += piece.len() as u64;
            buffer = rest;
        }
        Ok(())
    }
}

fn request_range(url: &str, start: u64, length: u64) -> Result<XmlHttpRequest, JsValue> {
    let request = XmlHttpRequest::new()?;
    request.open_with_async("GET", url, false)?;
    request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
    request.set_request_header("Range", &format!("bytes={start}-{}", start + length - 1))?;
    request.send()?;
    Ok(request)
}

impl ByteSource for Source {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        if offset.checked_add(buffer.len() as u64).is_none_or(|end| end > self.size) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let cause = match self.failure.get() {
            Some(cause) => cause,
            None => match self.fill(offset, buffer) {
                Ok(()) => return Ok(()),
                Err(error) => self.failure.get_or_init(|| error.to_string()),
            },
        };
        LAST_FAILURE.set(Some(format!("{} could not be read: {cause}. Open it again.", self.name)));
        Err(io::Error::other(cause.clone()))
    }

    fn cheap_gap(&self) -> usize {
        match self.kind {
            // A slice costs about as much as half a megabyte of its content.
            Kind::Blob(_) => 512 << 10,
            // What a broadband link delivers during one round trip.
            Kind::Hosted { .. } => 1 << 20,
            Kind::Callback(_) => 32 << 10,
        }
    }

    fn is_remote(&self) -> bool {
        matches!(self.kind, Kind::Hosted { .. })
    }
}
