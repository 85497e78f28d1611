//! XNA's intermediate XML, in and out.
