//! The browser's files as byte sources. Both kinds block, which only a worker may do.

use crate::{ByteSource, NamedSource};
use js_sys::{ArrayBuffer, Uint8Array};
use std::io;
use std::sync::Arc;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileReaderSync, XmlHttpRequest, XmlHttpRequestResponseType};

#[wasm_bindgen(typescript_custom_section)]
const INPUT: &str = "
/** One file: a Blob, bytes in memory, or a URL whose host serves ranges, with the file's size. */
export interface Input { name: string; blob?: Blob; bytes?: Uint8Array; url?: string; size?: number }
";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "Input")]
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
}

/// Each read makes a copy outside wasm's memory, so a long one goes in pieces.
const MAX_READ: usize = 16 << 20;

pub fn named_sources(inputs: &[Input]) -> Vec<NamedSource> {
    let bytes = |input: &Input| -> Arc<dyn ByteSource> {
        match (input.blob(), input.url(), input.size()) {
            (Some(blob), ..) => Arc::new(BlobSource(blob)),
            (_, Some(url), Some(size)) => Arc::new(RangeSource { url, size: size as u64 }),
            _ => Arc::new(input.bytes().unwrap_or_default()),
        }
    };
    inputs.iter().map(|input| NamedSource { name: input.name(), bytes: bytes(input) }).collect()
}

pub(super) fn io_error(error: JsValue) -> io::Error {
    io::Error::other(String::from(error.unchecked_into::<js_sys::Object>().to_string()))
}

fn read_in_pieces(
    source: &dyn ByteSource,
    offset: u64,
    buffer: &mut [u8],
    read: impl Fn(u64, u64) -> io::Result<ArrayBuffer>,
) -> io::Result<()> {
    if offset.checked_add(buffer.len() as u64).is_none_or(|end| end > source.size()) {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    for (piece, start) in buffer.chunks_mut(MAX_READ).zip((offset..).step_by(MAX_READ)) {
        let bytes = Uint8Array::new(&read(start, start + piece.len() as u64)?.into());
        if bytes.length() as usize != piece.len() {
            return Err(io::Error::other("its length has changed"));
        }
        bytes.copy_to(piece);
    }
    Ok(())
}

struct BlobSource(Blob);

impl ByteSource for BlobSource {
    fn size(&self) -> u64 {
        self.0.size() as u64
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_in_pieces(self, offset, buffer, |start, end| {
            let slice = self.0.slice_with_f64_and_f64(start as f64, end as f64).map_err(io_error)?;
            FileReaderSync::new().and_then(|reader| reader.read_as_array_buffer(&slice)).map_err(io_error)
        })
    }

    /// A slice costs about as much as half a megabyte of its content.
    fn cheap_gap(&self) -> usize {
        512 << 10
    }
}

struct RangeSource {
    url: String,
    size: u64,
}

impl RangeSource {
    fn request(&self, start: u64, end: u64) -> Result<XmlHttpRequest, JsValue> {
        let request = XmlHttpRequest::new()?;
        request.open_with_async("GET", &self.url, false)?;
        request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
        request.set_request_header("Range", &format!("bytes={start}-{}", end - 1))?;
        request.send()?;
        Ok(request)
    }
}

impl ByteSource for RangeSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_exact_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        read_in_pieces(self, offset, buffer, |start, end| {
            let request = self.request(start, end).map_err(io_error)?;
            match request.status().map_err(io_error)? {
                206 => request.response().map(JsCast::unchecked_into).map_err(io_error),
                status => Err(io::Error::other(format!("its host answered {status} to a request for a range"))),
            }
        })
    }

    /// What a broadband link delivers during one round trip.
    fn cheap_gap(&self) -> usize {
        1 << 20
    }

    fn is_remote(&self) -> bool {
        true
    }
}
