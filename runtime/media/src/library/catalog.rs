//! Songs, gathered into albums, artists and genres.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::tags::{self, Tags};
use super::walk::{self, Found, name_of};
use super::*;
use crate::Song;

#[derive(Debug, Default)]
pub struct Catalog {
    pub songs: Vec<SongInfo>,
    pub albums: Vec<AlbumInfo>,
    pub artists: Vec<ArtistInfo>,
    pub genres: Vec<GenreInfo>,
    pub playlists: Vec<PlaylistInfo>,
}

/// A song with every name settled.
struct Named {
    info: SongInfo,
    disc: u32,
    artist: String,
    album_artist: Option<String>,
    album: String,
    genre: String,
}

/// Takes the number off a name such as `03 - Title`.
fn split_track(stem: &str) -> (Option<u32>, &str) {
    let after_digits = stem.trim_start_matches(|it: char| it.is_ascii_digit());
    let (digits, title) = (
        &stem[..stem.len() - after_digits.len()],
        after_digits.trim_start_matches([' ', '-', '.', '_']),
    );
    let is_numbered =
        (1..=3).contains(&digits.len()) && (1..after_digits.len()).contains(&title.len());
    if is_numbered { (digits.parse().ok(), title) } else { (None, stem) }
}

impl Named {
    /// What a tag does not say comes from a path of the form `Artist/Album/03 Title`.
    fn new(Found { path, depth }: &Found, tags: Tags) -> Self {
        let folder = |up: usize| {
            path.ancestors().nth(up).filter(|_| up <= *depth).map(|it| name_of(it, true))
        };
        let song = Song::new(path, tags.duration);
        let (track, title) = split_track(&song.name);
        Self {
            disc: tags.disc.unwrap_or(1),
            artist: tags
                .artist
                .or(tags.album_artist.clone())
                .or_else(|| folder(2))
                .unwrap_or_else(|| "Unknown Artist".into()),
            album_artist: tags.album_artist,
            album: tags.album.or_else(|| folder(1)).unwrap_or_else(|| "Unknown Album".into()),
            genre: tags.genre.unwrap_or_else(|| "Unknown Genre".into()),
            info: SongInfo {
                track_number: tags.track.or(track),
                rating: tags.rating,
                song: Song { name: tags.title.unwrap_or_else(|| title.into()), ..song },
                album: 0,
                artist: 0,
                genre: 0,
            },
        }
    }

    /// The songs that count as one album when they name no album artist.
    fn shelf(&self) -> (Option<&Path>, String) {
        (self.info.song.path.parent(), self.album.to_lowercase())
    }
}

/// Numbers the names in order, taking those that differ only in letter case as one. Each keeps
/// the spelling that comes first.
fn merge<'a>(names: impl Iterator<Item = &'a String>) -> (Vec<String>, impl Fn(&str) -> usize) {
    let mut spellings = BTreeMap::new();
    names.for_each(|name| _ = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone()));
    let (keys, spellings): (Vec<String>, _) = spellings.into_iter().unzip();
    (spellings, move |name: &str| keys.binary_search(&name.to_lowercase()).unwrap_or_default())
}

impl Catalog {
    pub fn scan(roots: &[PathBuf], skipped: &mut Vec<LibraryError>) -> Self {
        let files = walk::files(roots, skipped);
        let songs = files.par_iter().filter(|it| tags::EXTENSIONS.contains(&&*it.extension()));
        let read = |file: &Found| {
            tags::read(&file.path, false)
                .map(|tags| Named::new(file, tags))
                .map_err(|it| it.at(&file.path))
        };
        let results: Vec<_> = songs.map(read).collect();
        let mut catalog = Self::link(
            results.into_iter().filter_map(|it| it.map_err(|it| skipped.push(it)).ok()).collect(),
        );
        let lists = files.iter().filter(|it| matches!(&*it.extension(), "m3u" | "m3u8"));
        catalog.playlists = playlist::read_all(lists.map(|it| &*it.path), &catalog.songs, skipped);
        catalog
    }

    fn link(mut songs: Vec<Named>) -> Self {
        songs.sort_by_cached_key(|it| it.info.song.name.to_lowercase());
        let mut shelves = HashMap::new();
        for song in songs.iter().filter(|it| it.album_artist.is_none()) {
            let artist: &mut &str = shelves.entry(song.shelf()).or_insert(&song.artist);
            if artist.to_lowercase() != song.artist.to_lowercase() {
                *artist = "Various Artists";
            }
        }
        let album_artists: Vec<String> = songs
            .iter()
            .map(|it| it.album_artist.clone().unwrap_or_else(|| shelves[&it.shelf()].into()))
            .collect();
        let (artists, artist_of) = merge(songs.iter().map(|it| &it.artist).chain(&album_artists));
        let (genres, genre_of) = merge(songs.iter().map(|it| &it.genre));
        let mut albums = BTreeMap::<_, Vec<usize>>::new();
        for (index, (song, artist)) in songs.iter().zip(&album_artists).enumerate() {
            albums.entry((song.album.to_lowercase(), artist_of(artist))).or_default().push(index);
        }
        let links: Vec<_> =
            songs.iter().map(|it| (artist_of(&it.artist), genre_of(&it.genre))).collect();
        drop((artist_of, genre_of));

        let mut catalog = Self {
            artists: artists
                .into_iter()
                .map(|name| ArtistInfo { name, songs: vec![], albums: vec![] })
                .collect(),
            genres: genres
                .into_iter()
                .map(|name| GenreInfo { name, songs: vec![], albums: vec![] })
                .collect(),
            ..Self::default()
        };
        for (album, ((_, artist), mut members)) in albums.into_iter().enumerate() {
            members.sort_by_key(|&it| {
                (songs[it].disc, songs[it].info.track_number.unwrap_or(u32::MAX))
            });
            let note = |list: &mut Vec<usize>| {
                list.extend(Some(album).filter(|it| list.last() != Some(it)))
            };
            note(&mut catalog.artists[artist].albums);
            for &member in &members {
                songs[member].info.album = album;
                note(&mut catalog.artists[links[member].0].albums);
                note(&mut catalog.genres[links[member].1].albums);
            }
            let (name, genre) = (songs[members[0]].album.clone(), links[members[0]].1);
            let duration = members.iter().map(|&it| songs[it].info.song.duration).sum();
            catalog.albums.push(AlbumInfo { name, duration, artist, genre, songs: members });
        }
        for (index, (song, (artist, genre))) in songs.into_iter().zip(links).enumerate() {
            catalog.artists[artist].songs.push(index);
            catalog.genres[genre].songs.push(index);
            catalog.songs.push(SongInfo { artist, genre, ..song.info });
        }
        catalog
    }
}
