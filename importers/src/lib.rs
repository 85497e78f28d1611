//! Readers of source images, sounds and fonts.
