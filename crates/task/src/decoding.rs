//! From bytes to text, for files and streams alike.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use ulearn_syntax::first_outside_comments;

use crate::{Diagnostic, advice};

/// The encoding that `--encoding` names. The default is UTF-8.
pub fn encoding(label: Option<&str>) -> Result<&'static Encoding, Diagnostic> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
        let help = "some that exist are utf-8, utf-16le, latin1, windows-1250 and shift_jis";
        Diagnostic::error(format!("there is no encoding `{label}`")).help(help.to_owned())
    })
}

/// Prolog text that is decoded piece by piece. A byte-order mark overrides the given encoding.
pub struct Decoding {
    bytes: BufReader<Box<dyn Read + Send>>,
    decoder: Decoder,
    /// The length of the text so far.
    length: u64,
    /// Where U+FFFD stands in the text for bytes that are not valid.
    faults: Vec<u64>,
}

impl Decoding {
    /// Decodes a stream in the encoding of this name, or else in UTF-8.
    pub fn new(bytes: Box<dyn Read + Send>, label: Option<&str>) -> Result<Self, Diagnostic> {
        Ok(Decoding::of(bytes, encoding(label)?))
    }

    pub(crate) fn of(bytes: Box<dyn Read + Send>, encoding: &'static Encoding) -> Self {
        let bytes = BufReader::with_capacity(1 << 16, bytes);
        Decoding { bytes, decoder: encoding.new_decoder(), length: 0, faults: Vec::new() }
    }

    /// Decodes onto `text` the bytes that have arrived, and gives their number, which is zero at
    /// the end. It must not be called after that.
    pub fn next_piece(&mut self, text: &mut String) -> io::Result<usize> {
        let mut bytes = self.bytes.fill_buf()?;
        let (count, start) = (bytes.len(), text.len());
        loop {
            let room = self.decoder.max_utf8_buffer_length_without_replacement(bytes.len());
            text.reserve(room.expect("a piece is far smaller than the address space"));
            let (result, read) =
                self.decoder.decode_to_string_without_replacement(bytes, text, count == 0);
            bytes = &bytes[read..];
            match result {
                DecoderResult::InputEmpty => break,
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(..) => {
                    self.faults.push(self.length + (text.len() - start) as u64);
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
        self.length += (text.len() - start) as u64;
        self.bytes.consume(count);
        Ok(count)
    }

    /// The first invalid bytes in `part` but for those in comments, as an offset into it and an
    /// error. The part begins between two clauses, at `start` in the whole text.
    #[inline]
    pub fn fault_in(&self, part: &str, start: u64) -> Option<(usize, Diagnostic)> {
        let later = &self.faults[self.faults.partition_point(|&at| at < start)..];
        let offsets = later.iter().map(|at| (at - start) as usize);
        let at = first_outside_comments(part, offsets.take_while(|&at| at < part.len()))?;
        let message = format!("the bytes here are not valid {}", self.decoder.encoding().name());
        let help = advice!(
            "save the file as UTF-8, or name its encoding, as in `",
            Encoding = "latin1",
            "`"
        );
        Some((at, Diagnostic::error(message).help(help.to_owned())))
    }

    /// Frees what is known of the text before this offset.
    pub fn forget_before(&mut self, offset: u64) {
        self.faults.drain(..self.faults.partition_point(|&at| at < offset));
    }

    pub(crate) fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }
}
