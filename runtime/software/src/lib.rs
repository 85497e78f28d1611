//! The cna runtime's renderer that needs no GPU.
