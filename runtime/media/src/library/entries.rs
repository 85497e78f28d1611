//! The things in a library, and the links between them.

use std::ops::Deref;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::{LibraryError, MediaLibrary, Problem, art, pictures};
use crate::Song;

/// Something in a library. It has the fields of its `T`, and methods that lead to what it is
/// linked with. Entries are equal if they are the same thing.
pub struct Entry<'a, T> {
    library: &'a MediaLibrary,
    info: &'a T,
}

impl<T> Clone for Entry<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Entry<'_, T> {}

impl<T> Deref for Entry<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.info
    }
}

impl<T> PartialEq for Entry<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.info, other.info)
    }
}

impl<T: std::fmt::Debug> std::fmt::Debug for Entry<'_, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(f)
    }
}

/// Declares each kind of entry: the list that holds it, its public fields, and its links to one
/// and to many.
macro_rules! entries {
    ($(
        $(#[$meta:meta])* $name:ident($info:ident) {
            $($(#[$doc:meta])* $field:ident: $ty:ty,)*
        }
        one { $($one:ident: $one_ty:ident in $one_home:ident.$one_list:ident),* }
        many { $($many:ident: $many_ty:ident in $many_home:ident),* }
    )*) => {$(
        $(#[$meta])*
        pub type $name<'a> = Entry<'a, $info>;

        #[doc = concat!("The fields of a [`", stringify!($name), "`].")]
        #[derive(Debug)]
        pub struct $info {
            $($(#[$doc])* pub $field: $ty,)*
            $(pub(super) $one: usize,)*
            $(pub(super) $many: Vec<usize>,)*
        }

        impl<'a> $name<'a> {
            $(
                #[doc = concat!("Its ", stringify!($one), ".")]
                pub fn $one(self) -> $one_ty<'a> {
                    self.library.entry(&self.library.$one_home.$one_list[self.info.$one])
                }
            )*
            $(
                #[doc = concat!("Its ", stringify!($many), ".")]
                pub fn $many(self) -> impl ExactSizeIterator<Item = $many_ty<'a>> + Clone {
                    self.info.$many.iter().map(move |&it| self.library.entry(&self.library.$many_home.$many[it]))
                }
            )*
        }
    )*};
}

entries! {
    /// A song of a library. `Song::from` gives what a player takes.
    LibrarySong(SongInfo) {
        /// Its file, title and length.
        song: Song,
        /// Its place on its album.
        track_number: Option<u32>,
        /// From 0 to 10, if it is rated.
        rating: Option<u8>,
    }
    one { album: Album in catalog.albums, artist: Artist in catalog.artists, genre: Genre in catalog.genres }
    many {}

    /// The songs that share an album's name and artist.
    Album(AlbumInfo) {
        /// Its name.
        name: String,
        /// The length of all its songs.
        duration: Duration,
    }
    one { artist: Artist in catalog.artists, genre: Genre in catalog.genres }
    many { songs: LibrarySong in catalog }

    /// The artist of some songs or albums.
    Artist(ArtistInfo) {
        /// The name.
        name: String,
    }
    one {}
    many { songs: LibrarySong in catalog, albums: Album in catalog }

    /// A kind of music.
    Genre(GenreInfo) {
        /// Its name.
        name: String,
    }
    one {}
    many { songs: LibrarySong in catalog, albums: Album in catalog }

    /// An M3U or M3U8 file, with those of its entries that are songs of the library.
    Playlist(PlaylistInfo) {
        /// The file's name.
        name: String,
        /// The length of all its songs.
        duration: Duration,
    }
    one {}
    many { songs: LibrarySong in catalog }

    /// A PNG, JPEG, BMP or GIF file.
    Picture(PictureInfo) {
        /// The file's name, without its extension.
        name: String,
        /// The file.
        path: PathBuf,
        /// Pixels across, as it is stored.
        width: u32,
        /// Pixels down.
        height: u32,
        /// When it was taken, if its Exif says, or else last written.
        date: SystemTime,
    }
    one { album: PictureAlbum in gallery.albums }
    many {}

    /// A folder with pictures somewhere below it.
    PictureAlbum(PictureAlbumInfo) {
        /// The folder's name.
        name: String,
        #[doc(hidden)]
        parent: Option<usize>,
    }
    one {}
    many { albums: PictureAlbum in gallery, pictures: Picture in gallery }
}

macro_rules! lists {
    ($($list:ident: $ty:ident in $home:ident),*) => {$(
        #[doc = concat!("All its ", stringify!($list), ".")]
        pub fn $list(&self) -> impl ExactSizeIterator<Item = $ty<'_>> + Clone {
            self.$home.$list.iter().map(|it| self.entry(it))
        }
    )*};
}

impl MediaLibrary {
    fn entry<'a, T>(&'a self, info: &'a T) -> Entry<'a, T> {
        Entry { library: self, info }
    }

    lists! {
        songs: LibrarySong in catalog, albums: Album in catalog, artists: Artist in catalog,
        genres: Genre in catalog, playlists: Playlist in catalog, pictures: Picture in gallery
    }

    /// The album of the pictures folders themselves.
    pub fn root_picture_album(&self) -> PictureAlbum<'_> {
        self.entry(&self.gallery.albums[0])
    }

    /// The pictures that games have [saved](Self::save_picture).
    pub fn saved_pictures(&self) -> impl Iterator<Item = Picture<'_>> {
        self.root_picture_album()
            .albums()
            .filter(|it| it.name == pictures::SAVED)
            .flat_map(|it| it.pictures())
    }
}

impl From<LibrarySong<'_>> for Song {
    fn from(entry: LibrarySong<'_>) -> Self {
        entry.song.clone()
    }
}

impl Album<'_> {
    /// The image file of its cover: one in its songs' tags, or else a `cover`, `folder` or `front`
    /// picture beside them. It is read at each call.
    pub fn album_art(self) -> Option<Vec<u8>> {
        art::of_album(self.songs().map(|it| &*it.info.song.path))
    }

    /// Its cover as a PNG file of up to 128 pixels a side.
    pub fn thumbnail(self) -> Result<Option<Vec<u8>>, LibraryError> {
        let first = &self.library.catalog.songs[self.info.songs[0]].song.path;
        self.album_art().map(|it| art::thumbnail(&it, first)).transpose()
    }
}

impl Picture<'_> {
    /// The file's bytes.
    pub fn image(self) -> Result<Vec<u8>, LibraryError> {
        std::fs::read(&self.path).map_err(|it| Problem::Io(it).at(&self.path))
    }

    /// It as a PNG file of up to 128 pixels a side, upright.
    pub fn thumbnail(self) -> Result<Vec<u8>, LibraryError> {
        art::thumbnail(&self.image()?, &self.path)
    }
}

impl<'a> PictureAlbum<'a> {
    /// The album above it.
    pub fn parent(self) -> Option<Self> {
        self.info.parent.map(|it| self.library.entry(&self.library.gallery.albums[it]))
    }
}
