//! `MediaLibrary`, on folders as people keep them.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use cna_media::*;
use cna_testkit::{Picture as Image, corpus, write_file};
use id3::{Encoding, Frame, TagLike, Version, frame};

use crate::songs::ffmpeg;

fn library(folder: &Path) -> MediaLibrary {
    MediaLibrary::new(MediaSource {
        name: "Test".into(),
        music: vec![folder.into()],
        pictures: vec![folder.into()],
    })
}

fn song(folder: &Path, name: &str, tags: &[&str]) -> PathBuf {
    let path = folder.join(name);
    write_file(&path, "");
    let mut arguments = vec!["-y", "-f", "lavfi", "-i", "sine=d=0.5"];
    arguments.extend(tags.iter().flat_map(|it| ["-metadata", it]).chain(path.to_str()));
    ffmpeg(&arguments);
    path
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let file = tempfile::NamedTempFile::with_suffix(".png").unwrap();
    Image { width, pixels: vec![[200, 0, 50, 255]; (width * height) as usize] }.save(file.path());
    std::fs::read(file).unwrap()
}

fn titles<'a>(songs: impl Iterator<Item = LibrarySong<'a>>) -> String {
    songs.map(|it| it.song.name.clone()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_corpus_has_the_tags_and_lengths_that_ffprobe_finds() {
    let folder = tempfile::tempdir().unwrap();
    cna_testkit::copy_folder(&corpus("audio/tagged"), folder.path());
    // The corpus's songs have little more than an artist.
    for name in ["a.mp3", "a.ogg", "a.flac", "a.m4a", "a.wav", "a.opus", "a.wma"] {
        song(
            folder.path(),
            name,
            &["title=Tōn", "artist=Ärt", "album=Älb", "genre=Gén", "track=12"],
        );
    }
    let (library, mut compared) = (library(folder.path()), 0);
    assert_eq!(
        (library.songs().len(), library.skipped().len()),
        (15, 0),
        "{:?}",
        library.skipped()
    );
    for entry in library.songs() {
        let mut ffprobe = Command::new("ffprobe");
        ffprobe.args([
            "-v",
            "error",
            "-of",
            "default=nw=1",
            "-show_entries",
            "format=duration:format_tags:stream_tags",
        ]);
        let text =
            String::from_utf8(ffprobe.arg(&entry.song.path).output().unwrap().stdout).unwrap();
        let all = |key: &'static str| {
            text.lines()
                .filter_map(|it| it.split_once('='))
                .filter(move |it| it.0.trim_start_matches("TAG:").eq_ignore_ascii_case(key))
                .map(|it| it.1)
        };
        let ours = [
            ("title", entry.song.name.clone()),
            ("artist", entry.artist().name.clone()),
            ("album", entry.album().name.clone()),
            ("genre", entry.genre().name.clone()),
            ("track", entry.track_number.unwrap_or(0).to_string()),
        ];
        for (key, value) in ours.into_iter().filter(|it| all(it.0).next().is_some()) {
            assert!(
                all(key).any(|it| it
                    .split(['/', ';'])
                    .any(|it| it.trim().trim_start_matches('0') == value)),
                "{key} `{value}` of {entry:?}: {text}"
            );
            compared += 1;
        }
        let seconds: f64 = all("duration").next().unwrap().parse().unwrap();
        assert!((entry.song.duration.as_secs_f64() - seconds).abs() < 0.06, "{entry:?}: {seconds}");
    }
    assert_eq!(compared, 45);
}

#[test]
fn songs_are_linked_whatever_their_letter_case_and_named_by_their_folders() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    song(root, "x/a.flac", &["title=One", "artist=Émile", "album=Blue", "genre=Jazz", "track=2"]);
    song(root, "y/b.OGG", &["title=Two", "artist=éMILE", "album=BLUE", "genre=jazz", "track=1"]);
    song(root, "mix/c.m4a", &["title=Three", "artist=Émile", "album=Mix"]);
    song(root, "mix/d.mp3", &["title=Four", "artist=Zed", "album=Mix"]);
    song(root, "Zed/Live/07 - Five.wav", &[]);
    song(root, "1999.wma", &[]);
    let mut library = library(root);
    assert_eq!(titles(library.songs()), "1999 Five Four One Three Two");
    let albums: Vec<_> = library
        .albums()
        .map(|it| {
            format!("{}/{}: {}", it.artist().name, it.name.to_lowercase(), titles(it.songs()))
        })
        .collect();
    assert_eq!(
        albums,
        [
            "Émile/blue: Two One",
            "Zed/live: Five",
            "Various Artists/mix: Four Three",
            "Unknown Artist/unknown album: 1999"
        ]
    );
    assert_eq!(
        (library.genres().len(), library.songs().nth(1).unwrap().track_number),
        (2, Some(7))
    );
    for song in library.songs() {
        assert!(
            song.album().songs().any(|it| it == song) && song.genre().songs().any(|it| it == song)
        );
        assert!(
            song.artist().songs().any(|it| it == song)
                && song.artist().albums().any(|it| it == song.album())
        );
        assert!(
            song.song.duration.abs_diff(Duration::from_millis(500)) < Duration::from_millis(80),
            "{song:?}"
        );
    }
    std::fs::remove_dir_all(root.join("mix")).unwrap();
    library.refresh();
    assert_eq!(library.songs().len(), 4);
}

#[test]
fn every_id3_encoding_is_read_and_unrated_is_not_zero() {
    let folder = tempfile::tempdir().unwrap();
    let bare = std::fs::read(song(folder.path(), ".bare.mp3", &[])).unwrap();
    let cases = [
        (Encoding::Latin1, "a é", 0),
        (Encoding::UTF16, "b 歌", 1),
        (Encoding::UTF16BE, "c 🎵", 196),
        (Encoding::UTF8, "d ß", 255),
    ];
    for (encoding, title, rating) in cases {
        let (path, mut tag) = (folder.path().join(format!("{rating}.mp3")), id3::Tag::new());
        tag.add_frame(Frame::text("TIT2", title).set_encoding(Some(encoding)));
        tag.add_frame(frame::Popularimeter { user: "player".into(), rating, counter: 0 });
        tag.set_genre("(17)");
        write_file(&path, &bare);
        tag.write_to_path(path, Version::Id3v24).unwrap();
    }
    for (name, rating) in [
        ("e.ogg", "RATING=0"),
        ("f.flac", "RATING=70"),
        ("g.ogg", "FMPS_RATING=0.3"),
        ("h.flac", "RATING=bad"),
    ] {
        song(folder.path(), name, &[rating]);
    }
    let library = library(folder.path());
    assert_eq!(
        (titles(library.songs()).as_str(), library.genres().next().unwrap().name.as_str()),
        ("a é b 歌 c 🎵 d ß e f g h", "Rock")
    );
    assert_eq!(
        library.songs().map(|it| it.rating).collect::<Vec<_>>(),
        [None, Some(2), Some(8), Some(10), Some(0), Some(7), Some(3), None]
    );
}

#[test]
fn playlists_are_read_however_they_were_saved() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let [first, _] = ["Songs/a é.wav", "b.wav"].map(|it| song(root, it, &[]));
    let text = "#EXTM3U\n#EXTINF:1,x\n../b.wav\n\n..\\SONGS\\a é.wav\ngone.mp3\n";
    let saved: [Vec<u8>; 6] = [
        text.into(),
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|it| it as u8).collect(),
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!(
            "{}\nfile://{}\nhttp://gone",
            root.join("b.wav").display(),
            first.to_str().unwrap().replace(' ', "%20")
        )
        .into(),
    ];
    saved.iter().enumerate().for_each(|(index, bytes)| {
        write_file(root.join(format!("Lists/{index}.{}", ["m3u8", "M3U"][index % 2])), bytes)
    });
    let library = library(root);
    assert_eq!(
        library
            .playlists()
            .map(|it| (titles(it.songs()), it.duration.as_millis()))
            .collect::<Vec<_>>(),
        vec![("b a é".into(), 1000); 6]
    );
    assert!(
        library.skipped().len() == 6
            && library.skipped().iter().all(|it| it.to_string().contains("gone"))
    );
}

#[test]
#[cfg(unix)]
fn the_scan_goes_past_what_is_damaged_and_round_no_circle() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let flac = std::fs::read(song(root, "a/-i good.flac", &[])).unwrap();
    for (name, bytes) in [
        ("cut.flac", &flac[..20]),
        ("empty.mp3", &[]),
        ("text.ogg", b"no sound"),
        ("text.png", b"no picture"),
        ("notes.txt", b""),
    ] {
        write_file(root.join(name), bytes);
    }
    for (target, name) in [("..", "a/up"), ("a", "again"), ("nowhere", "dangling.mp3")] {
        std::os::unix::fs::symlink(target, root.join(name)).unwrap();
    }
    let library = library(root);
    let mut skipped: Vec<_> =
        library.skipped().iter().map(|it| it.path.file_name().unwrap().to_str().unwrap()).collect();
    skipped.sort_unstable();
    skipped.dedup();
    assert_eq!(
        (titles(library.songs()).as_str(), skipped),
        ("-i good", vec!["cut.flac", "dangling.mp3", "empty.mp3", "text.ogg", "text.png"])
    );
}

#[test]
fn covers_come_from_tags_or_folders_and_a_vast_one_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let mut vast =
        b"BM\0\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\x60\xEA\0\0\x60\xEA\0\0\x01\0\x18\0".to_vec();
    vast.resize(100, 0);
    for (name, data) in [("a/1.mp3", png(400, 200)), ("b/1.mp3", vast)] {
        let mut tag = id3::Tag::new();
        tag.add_frame(frame::Picture {
            mime_type: "image/png".into(),
            picture_type: frame::PictureType::CoverFront,
            description: String::new(),
            data,
        });
        tag.write_to_path(song(root, name, &[]), Version::Id3v23).unwrap();
    }
    ["c/1.ogg", "d/1.ogg"].iter().for_each(|it| drop(song(root, it, &[])));
    write_file(root.join("c/Folder.PNG"), png(10, 20));
    let library = library(root);
    let size = |album: Album<'_>| {
        album
            .thumbnail()
            .map(|it| it.map(|it| Image::decode(&it)).map(|it| (it.width, it.pixels.len())))
            .map_err(|it| matches!(it.problem, Problem::TooLarge(_)))
    };
    assert_eq!(
        library.albums().map(size).collect::<Vec<_>>(),
        [Ok(Some((128, 128 * 64))), Err(true), Ok(Some((10, 200))), Ok(None)]
    );
}

#[test]
fn pictures_are_in_the_tree_of_their_folders_with_their_dates() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    write_file(root.join("Trips/Sea/wave.png"), png(300, 600));
    let jpeg = ffmpeg(&["-f", "lavfi", "-i", "color=s=16x8", "-frames", "1", "-f", "mjpeg", "-"]);
    let exif = b"\xFF\xE1\0\x48Exif\0\0II*\0\x08\0\0\0\x01\0\x69\x87\x04\0\x01\0\0\0\x1A\0\0\0\0\0\0\0\x01\0\x03\x90\x02\0\x14\0\0\0\x2C\0\0\0\0\0\0\x002001:09:09 01:46:40\0";
    write_file(root.join("old.JPG"), [&jpeg[..2], exif, &jpeg[2..]].concat());
    let library = library(root);
    let [old, wave] = library.pictures().collect::<Vec<_>>()[..] else {
        panic!("{:?}", library.skipped())
    };
    assert_eq!(
        (old.width, old.height, old.date),
        (16, 8, UNIX_EPOCH + Duration::from_secs(1_000_000_000))
    );
    assert_eq!(wave.date, wave.path.metadata().unwrap().modified().unwrap());
    let trips = library.root_picture_album().albums().next().unwrap();
    assert_eq!(
        (trips.name.as_str(), wave.album().parent(), old.album().parent()),
        ("Trips", Some(trips), None)
    );
    let thumbnail = Image::decode(&wave.thumbnail().unwrap());
    assert_eq!((thumbnail.width, thumbnail.count([200, 0, 50, 255])), (64, 64 * 128));
}

#[test]
fn saving_overwrites_nothing_and_stays_in_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("Pictures");
    let mut library = library(&root);
    let names = ["shot", "shot.PNG", "../../out", "/tmp/out", "C:\\out", "..", "nul"];
    let saved: Vec<_> = (1..)
        .zip(names)
        .map(|(width, name)| library.save_picture(name, &png(width, 1)).unwrap().name.clone())
        .collect();
    assert_eq!(saved, ["shot", "shot (2)", "_.._out", "_tmp_out", "C__out", "_", "_nul"]);
    assert_eq!(library.saved_pictures().map(|it| it.width).sum::<u32>(), 28);
    assert!(library.save_picture("text", b"no picture").is_err());
    assert_eq!(cna_testkit::files_below(folder.path()).len(), 7);
    #[cfg(unix)]
    {
        std::fs::remove_dir_all(root.join("Saved Pictures")).unwrap();
        std::os::unix::fs::symlink("..", root.join("Saved Pictures")).unwrap();
        assert!(matches!(
            library.save_picture("a", &png(1, 1)).unwrap_err().problem,
            Problem::Outside
        ));
    }
}

/// FFmpeg writes no pictures or typed numbers to WMA, so the test adds the object that holds them.
#[test]
fn a_wma_file_has_a_rating_and_a_cover_and_damage_costs_only_tags() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cover) = (song(folder.path(), "a.wma", &["title=Plain"]), png(3, 2));
    let utf16 = |text: &str| -> Vec<u8> {
        text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect()
    };
    let counted = |bytes: &[u8]| [&(bytes.len() as u16).to_le_bytes(), bytes].concat();
    let tag =
        |name, kind, value: &[u8]| [counted(&utf16(name)), vec![kind, 0], counted(value)].concat();
    let picture =
        [&[3][..], &(cover.len() as u32).to_le_bytes(), &utf16("image/png"), &[0; 2], &cover];
    let tags = [
        vec![2, 0],
        tag("WM/SharedUserRating", 3, &[75, 0, 0, 0]),
        tag("WM/Picture", 1, &picture.concat()),
    ]
    .concat();
    let guid = 0x40a4d0d2_07e3d211_97f000a0_c95ea850_u128.to_be_bytes();
    let object = [&guid[..], &(24 + tags.len() as u64).to_le_bytes(), &tags].concat();
    let mut file = std::fs::read(&path).unwrap();
    let header_len = u64::from_le_bytes(*file[16..].first_chunk().unwrap()) + object.len() as u64;
    file[16..24].copy_from_slice(&header_len.to_le_bytes());
    file[24] += 1;
    file.splice(30..30, object);
    write_file(&path, &file);
    let whole = library(folder.path());
    let entry = whole.songs().next().unwrap();
    assert_eq!((entry.rating, entry.album().album_art()), (Some(8), Some(cover)));
    for place in 54..54 + tags.len() {
        let mut damaged = file.clone();
        damaged[place] = 0xFF;
        write_file(&path, damaged);
        assert_eq!(titles(library(folder.path()).songs()), "Plain");
    }
}
