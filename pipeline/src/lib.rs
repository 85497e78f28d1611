//! An incremental, parallel build graph for game content.
