//! Reads numbers from a bank in its byte order, with every place checked.

use super::layout::NAME_LEN;
use super::{ByteOrder, Coded, Fade, Header, InstanceLimit};

/// What is wrong with a bank, and where.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}, at byte {offset}{}", if part.is_empty() { String::new() } else { format!(" in {part}") })]
pub struct BankError {
    /// The byte of the file.
    pub offset: u64,
    /// What was being read there, such as `sound 3`.
    pub part: String,
    /// What is wrong.
    pub problem: String,
}

pub type Result<T> = std::result::Result<T, BankError>;

pub struct Input<'a> {
    file: &'a [u8],
    pub position: usize,
    pub order: ByteOrder,
    /// Where the last number began.
    last: usize,
    /// The bytes that may still be read. Parts that all point at one large part would otherwise
    /// make a small file into a huge value.
    allowance: usize,
}

macro_rules! numbers {
    ($($ty:ident)*) => {$(
        pub fn $ty(&mut self) -> Result<$ty> {
            let bytes = self.bytes(size_of::<$ty>())?.try_into().expect("it has that length");
            Ok(match self.order {
                ByteOrder::Little => $ty::from_le_bytes(bytes),
                ByteOrder::Big => $ty::from_be_bytes(bytes),
            })
        }
    )*};
}

impl<'a> Input<'a> {
    /// Starts after the signature of what should be `kind`.
    pub fn new(file: &'a [u8], signature: [u8; 4], kind: &str) -> Result<Self> {
        let mut input = Self {
            file,
            position: 0,
            order: ByteOrder::Little,
            last: 0,
            allowance: 4 * file.len(),
        };
        input.order = ByteOrder::of(file, signature)
            .ok_or_else(|| input.error(format!("the file is not {kind}")))?;
        input.position = signature.len();
        Ok(input)
    }

    /// A fault in the last number.
    pub fn error(&self, problem: impl Into<String>) -> BankError {
        BankError { offset: self.last as u64, part: String::new(), problem: problem.into() }
    }

    pub fn require(&self, holds: bool, problem: impl FnOnce() -> String) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.error(problem()))
    }

    pub fn seek(&mut self, offset: u32) -> &mut Self {
        self.position = offset as usize;
        self
    }

    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.last = self.position;
        let bytes = self.file.get(self.position..).and_then(|rest| rest.get(..len));
        let bytes = bytes.ok_or_else(|| {
            self.error(format!("the {} bytes of the file end too soon", self.file.len()))
        })?;
        self.allowance = self
            .allowance
            .checked_sub(len)
            .ok_or_else(|| self.error("parts of the file overlap"))?;
        self.position += len;
        Ok(bytes)
    }

    numbers!(u8 u16 i16 u32 u64);

    pub fn f32(&mut self) -> Result<f32> {
        let number = f32::from_bits(self.u32()?);
        self.require(number.is_finite(), || format!("a number is {number}")).map(|()| number)
    }

    pub fn array<T: Copy + Default, const N: usize>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = read(self)?;
        }
        Ok(items)
    }

    /// Reads `count` things, and names the one that is at fault.
    pub fn list<T>(
        &mut self,
        count: impl Into<u32>,
        noun: &str,
        mut read: impl FnMut(&mut Self, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let name = |mut error: BankError, index| {
            error.part +=
                &format!("{}{noun} {index}", if error.part.is_empty() { "" } else { " of " });
            error
        };
        (0..count.into() as usize)
            .map(|index| read(self, index).map_err(|error| name(error, index)))
            .collect()
    }

    pub fn coded<T: Coded>(&self, code: impl Into<u32>, noun: &str) -> Result<T> {
        let code = code.into();
        T::from_code(code).ok_or_else(|| self.error(format!("{code} is no {noun} that XACT has")))
    }

    /// A name with a NUL at its end.
    pub fn name(&mut self) -> Result<String> {
        let rest = self.file.get(self.position..).unwrap_or_default();
        let len = rest.iter().position(|&byte| byte == 0).unwrap_or(rest.len());
        self.bytes(len + 1).map(text)
    }

    /// A name in a field of fixed length.
    pub fn padded_name(&mut self) -> Result<String> {
        self.bytes(NAME_LEN).map(text)
    }

    /// The name that entry `index` of the table at `table` points to.
    pub fn indexed_name(&mut self, table: u32, index: usize) -> Result<String> {
        if table == super::layout::ABSENT {
            return Ok(String::new());
        }
        let position = std::mem::replace(&mut self.position, table as usize + 6 * index);
        let offset = self.u32()?;
        let name = self.seek(offset).name();
        self.position = position;
        name
    }

    pub fn content_version(&self, version: u32) -> Result<u16> {
        let problem = || format!("the content version is {version}, not 43 to 46 (XNA 2.0 to 4.0)");
        self.require(
            u16::try_from(version).is_ok_and(|it| Header::CONTENT_VERSIONS.contains(&it)),
            problem,
        )
        .map(|()| version as u16)
    }

    /// What settings and sound banks begin with.
    pub fn header(&mut self, tool_version: u16) -> Result<Header> {
        let version = self.u16()?;
        let content_version = self.content_version(version.into())?;
        let found = self.u16()?;
        self.require(found == tool_version, || {
            format!("the layout is version {found}, not {tool_version}")
        })?;
        let (_checksum, time, _platform) = (self.u16()?, self.u64()?, self.u8()?);
        Ok(Header { content_version, byte_order: self.order, time })
    }

    pub fn limit(&mut self) -> Result<InstanceLimit> {
        let (max, fade_in, fade_out, flags) = (self.u8()?, self.u16()?, self.u16()?, self.u8()?);
        Ok(InstanceLimit {
            max,
            when_full: self.coded(flags >> 3, "limiting behaviour")?,
            fade: Fade { fade_in, fade_out, curve: self.coded(flags & 7, "crossfade")? },
        })
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}
