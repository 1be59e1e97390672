//! How a solution is written into a chunk.

use crate::Size;
use crate::tree::MOST_ROWS;

#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    /// A byte for each column.
    Columns,
    /// A line of text, as in `2 4 1 3`.
    Line,
}

/// For each column, its number counted from 1 and a space, then how many bytes that is.
const WORDS: [[u8; 4]; MOST_ROWS] = {
    let mut words = [[0; 4]; MOST_ROWS];
    let mut number = 1;
    while number <= MOST_ROWS as u8 {
        let (tens, ones) = (b'0' + number / 10, b'0' + number % 10);
        words[number as usize - 1] =
            if number < 10 { [ones, b' ', 0, 2] } else { [tens, ones, b' ', 3] };
        number += 1;
    }
    words
};

impl Encoding {
    /// The bytes of one solution. Every line has the same numbers, and so the same length.
    pub fn width(self, size: Size) -> usize {
        let n = size.get() as usize;
        match self {
            Self::Columns => n,
            Self::Line => WORDS[..n].iter().map(|word| usize::from(word[3])).sum(),
        }
    }

    pub fn write(self, columns: &[u8], chunk: &mut Vec<u8>) {
        match self {
            Self::Columns => chunk.extend_from_slice(columns),
            Self::Line => {
                // Whole words are copied, and the next one covers the excess.
                let (mut line, mut end) = ([0; 4 * MOST_ROWS], 0);
                for &column in columns {
                    let word = WORDS[usize::from(column)];
                    line[end..end + 4].copy_from_slice(&word);
                    end += usize::from(word[3]);
                }
                line[end - 1] = b'\n';
                chunk.extend_from_slice(&line[..end]);
            }
        }
    }
}
