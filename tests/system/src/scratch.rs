//! A folder for a test's files, which goes when the test ends.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

pub struct Scratch(TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Scratch {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }
}

/// Declares a type that is a [`Scratch`], for a test suite to add its own methods to.
#[macro_export]
macro_rules! scratch {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Default)]
        struct $name($crate::Scratch);

        impl std::ops::Deref for $name {
            type Target = $crate::Scratch;

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }
    };
}
