//! The node guest.
