//! Reads the children of a large collection on several threads.
//!
//! Where a child starts cannot be known without reading those before it, so it is guessed from the
//! indentation, and the text is cut there. A piece counts only if it reads as whole children, and
//! every piece before it did: its start was then right. Whatever does not count, faults included,
//! is read again in order. So the result is the same for any number of threads.

use std::ops::Range;

use rayon::prelude::*;

use super::{Element, Parser};
use crate::XmlError;
use crate::shape::Format;

/// The bytes in a piece, and those that a collection has before any is cut.
const PIECE_LEN: usize = 128 << 10;
/// Guesses reach this many times as far as the collection has so far, which bounds wasted work.
const REACH: usize = 4;

impl<'a> Parser<'a> {
    /// Reads each of a collection's children with `read`.
    pub(super) fn children<T: Send>(
        &mut self,
        format: Format<'_>,
        read: impl Fn(&mut Parser<'a>, Element<'a>) -> Result<T, XmlError> + Sync,
    ) -> Result<Vec<T>, XmlError> {
        let (start, mut children) = (self.cursor.position(), Vec::new());
        let mut next_attempt = start + PIECE_LEN;
        while let Some(element) = self.cursor.item_in(format)? {
            let tag = element.span.start;
            children.push(read(self, element)?);
            if self.cursor.position() >= next_attempt
                && !self.is_piece
                && rayon::current_num_threads() > 1
            {
                let so_far = self.cursor.position() - start;
                let pieces = self.pieces(tag, format.item(), so_far * REACH);
                let all_counted = self.read_pieces(&pieces, format, &read, &mut children);
                next_attempt = self.cursor.position() + if all_counted { 0 } else { so_far };
            }
        }
        Ok(children)
    }

    /// Cuts up to `reach` bytes before tags that are indented like the one at `tag`.
    fn pieces(&self, tag: usize, name: &str, reach: usize) -> Vec<Range<usize>> {
        let (source, mut start) = (self.cursor.source.as_bytes(), self.cursor.position());
        let before = &source[..tag];
        let indent = &before[before.trim_ascii_end().len()..];
        let mark = [b">", indent, b"<", name.as_bytes()].concat();
        let (finder, source) = (
            memchr::memmem::Finder::new(&mark),
            &source[..source.len().min(start + reach)],
        );
        let pieces = std::iter::from_fn(|| {
            // A reader would drop this character at the start of a piece.
            source.get(start).filter(|it| it.is_ascii())?;
            let from = start + PIECE_LEN;
            let end = from + finder.find(source.get(from..)?)? + 1;
            Some(std::mem::replace(&mut start, end)..end)
        });
        pieces.collect()
    }

    /// Adds the children of the pieces that count, and says whether there were some and all did.
    fn read_pieces<T: Send>(
        &mut self,
        pieces: &[Range<usize>],
        format: Format<'_>,
        read: &(impl Fn(&mut Parser<'a>, Element<'a>) -> Result<T, XmlError> + Sync),
        children: &mut Vec<T>,
    ) -> bool {
        let results = pieces.par_iter().map(|piece| {
            let (mut parser, mut children) = (self.for_piece(piece.clone()), Vec::new());
            while let Some(element) = parser.cursor.optional_child(format.item()).ok()? {
                children.push(read(&mut parser, element).ok()?);
            }
            parser
                .cursor
                .is_at_end()
                .then_some((children, parser.expected, parser.unstored))
        });
        let results: Vec<_> = results.collect();
        for (piece, result) in pieces.iter().zip(results) {
            let Some((mut more, expected, unstored)) = result else {
                return false;
            };
            children.append(&mut more);
            for (resource, span) in expected {
                self.expected.entry(resource).or_insert(span);
            }
            for (member, span) in unstored {
                self.note_unstored(&member, span);
            }
            self.cursor.go_to(piece.end);
        }
        !pieces.is_empty()
    }
}
