//! One manager on several threads.

use std::sync::Barrier;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use cna::{Asset, Handle, LoadContext, LoadErrorKind, Value};

use crate::folder::{Folder, references};

#[test]
fn simultaneous_loads_read_once() {
    static READS: AtomicUsize = AtomicUsize::new(0);
    struct Slow;
    impl Asset for Slow {
        fn from_value(_: Value, _: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
            READS.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(50));
            Ok(Self)
        }
    }

    let folder = Folder::new();
    let content = folder.put("a", 1).manager();
    let handles = thread::scope(|scope| {
        let loads = [(); 8].map(|()| scope.spawn(|| content.load::<Slow>("a").unwrap()));
        loads.map(|load| load.join().unwrap())
    });
    assert!(handles.iter().all(|handle| *handle == handles[0]));
    assert_eq!(READS.load(Ordering::Relaxed), 1);
}

#[test]
fn a_circle_entered_from_both_ends_is_an_error_and_no_deadlock() {
    static BOTH_STARTED: Barrier = Barrier::new(2);
    static STARTS: AtomicUsize = AtomicUsize::new(0);
    struct Meeting;
    impl Asset for Meeting {
        fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
            if STARTS.fetch_add(1, Ordering::Relaxed) < 2 {
                BOTH_STARTED.wait();
            }
            Vec::<Handle<Self>>::from_value(value, context).map(|_| Self)
        }
    }

    let folder = Folder::new();
    folder.put("a", references(&["b"]));
    let content = &folder.put("b", references(&["a"])).manager();
    thread::scope(|scope| {
        for name in ["a", "b"] {
            scope.spawn(move || {
                let error = content.load::<Meeting>(name).unwrap_err();
                assert!(matches!(error.origin().kind, LoadErrorKind::Cycle(_)));
            });
        }
    });
}

#[test]
fn a_loader_that_panics_blocks_nobody() {
    struct Touchy;
    impl Asset for Touchy {
        fn from_value(value: Value, _: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
            assert_eq!(value, 2.into());
            Ok(Self)
        }
    }

    let folder = Folder::new();
    let content = folder.put("a", 1).manager();
    assert!(thread::scope(|scope| scope.spawn(|| content.load::<Touchy>("a")).join()).is_err());
    folder.put("a", 2);
    assert!(content.load::<Touchy>("a").is_ok());
}
