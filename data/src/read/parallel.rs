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
/// The pieces that each thread reads in one round. The next rounds use the same memory again.
const PIECES_A_ROUND: usize = 8;

impl<'a> Parser<'a> {
    /// Reads each of a collection's children with `read`, into a place that holds the default.
    pub(super) fn children<T: Send + Default>(
        &mut self,
        format: Format<'_>,
        read: impl Fn(&mut Parser<'a>, Element<'a>, &mut T) -> Result<(), XmlError> + Sync,
    ) -> Result<Vec<T>, XmlError> {
        let (start, mut children) = (self.cursor.position(), Vec::new());
        let (mut next_attempt, mut has_room) = (start + PIECE_LEN, false);
        while let Some(element) = self.cursor.item_in(format)? {
            let tag = element.span.start;
            read(self, element, children.push_mut(T::default()))?;
            if self.cursor.position() >= next_attempt
                && !self.is_piece
                && rayon::current_num_threads() > 1
            {
                let so_far = self.cursor.position() - start;
                let pieces = self.pieces(tag, format.item(), so_far * REACH);
                let child_len = so_far / children.len();
                let all_counted =
                    self.read_pieces(&pieces, child_len, format, &read, &mut children);
                if all_counted && !std::mem::replace(&mut has_room, true) {
                    // Growing would copy them all each time. Room that stays unused is never
                    // touched, and the guess may fail without harm.
                    let rest = self.whole.len() - self.cursor.position();
                    let _ = children.try_reserve_exact(rest / child_len * 9 / 8);
                }
                next_attempt = self.cursor.position() + if all_counted { 0 } else { so_far };
            }
        }
        if has_room && children.len() < children.capacity() / 2 {
            children.shrink_to_fit();
        }
        Ok(children)
    }

    /// Cuts up to `reach` bytes before tags that are indented like the one at `tag`.
    fn pieces(&self, tag: usize, name: &str, reach: usize) -> Vec<Range<usize>> {
        let (source, mut start) = (self.cursor.source.as_bytes(), self.cursor.position());
        let before = &source[..tag];
        let indent = &before[before.trim_ascii_end().len()..];
        let mark = [b">", indent, b"<", name.as_bytes()].concat();
        let (finder, source) =
            (memchr::memmem::Finder::new(&mark), &source[..source.len().min(start + reach)]);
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
    /// Children so far have taken `child_len` bytes each.
    fn read_pieces<T: Send + Default>(
        &mut self,
        pieces: &[Range<usize>],
        child_len: usize,
        format: Format<'_>,
        read: &(impl Fn(&mut Parser<'a>, Element<'a>, &mut T) -> Result<(), XmlError> + Sync),
        children: &mut Vec<T>,
    ) -> bool {
        let (mut counted, mut all_counted) = (Vec::<Vec<T>>::new(), !pieces.is_empty());
        let mut add = |counted: &mut Vec<Vec<T>>| {
            counted.drain(..).for_each(|mut it| children.append(&mut it));
        };
        'rounds: for round in pieces.chunks(PIECES_A_ROUND * rayon::current_num_threads()) {
            let results = round.par_iter().with_max_len(1).map(|piece| {
                let mut parser = self.for_piece(piece.clone());
                let mut children = Vec::with_capacity(PIECE_LEN * 9 / 8 / child_len);
                while let Some(element) = parser.cursor.optional_child(format.item()).ok()? {
                    read(&mut parser, element, children.push_mut(T::default())).ok()?;
                }
                parser.cursor.is_at_end().then_some((children, parser.expected, parser.unstored))
            });
            let ((), results) = rayon::join(|| add(&mut counted), || results.collect::<Vec<_>>());
            for (piece, result) in round.iter().zip(results) {
                let Some((more, expected, unstored)) = result else {
                    all_counted = false;
                    break 'rounds;
                };
                counted.push(more);
                for (resource, span) in expected {
                    self.expected.entry(resource).or_insert(span);
                }
                for (member, span) in unstored {
                    self.note_unstored(&member, span);
                }
                self.cursor.go_to(piece.end);
            }
        }
        add(&mut counted);
        all_counted
    }
}
