//! The binary form of a DIMACS graph, whose files end in `.b`.
//!
//! Its first line gives the length of a preamble, which holds the comments and the `p` line of the
//! text form. Then comes the lower triangle of the adjacency matrix, diagonal included. Each row
//! begins a new byte, and a byte's highest bit is its first.

use tourlab_board::MAX_EDGES;

/// The graph in the text form, or `None` if these bytes do not begin like the binary one.
pub fn unpack(bytes: &[u8]) -> Option<Result<String, String>> {
    let line_end = bytes.iter().position(|&byte| byte == b'\n')?;
    let stated: usize = str::from_utf8(&bytes[..line_end]).ok()?.parse().ok()?;
    let rest = &bytes[line_end + 1..];
    // Some published files count the matrix's first byte, which is zero, as part of the preamble.
    let length = stated - usize::from(rest.get(..stated)?.ends_with(b"\0"));
    let (preamble, matrix) = rest.split_at(length);
    let preamble = String::from_utf8_lossy(preamble);
    let header = preamble.lines().find(|it| it.starts_with("p edge") || it.starts_with("p col"))?;
    let vertices = header.split_whitespace().nth(2)?.parse().ok()?;
    Some(edge_lines(matrix, vertices).map(|edges| format!("{preamble}\n{edges}")))
}

fn edge_lines(mut matrix: &[u8], vertices: usize) -> Result<String, String> {
    if matrix.iter().map(|byte| byte.count_ones() as usize).sum::<usize>() > MAX_EDGES {
        return Err(format!("more than the limit of {MAX_EDGES} edges"));
    }
    let mut lines = String::new();
    for one in 0..vertices {
        let Some(row) = matrix.split_off(..one / 8 + 1) else {
            return Err(format!("it is binary DIMACS, and is cut short at vertex {}", one + 1));
        };
        for other in (0..=one).filter(|other| row[other / 8] & (0x80 >> (other % 8)) != 0) {
            lines += &format!("e {} {}\n", one + 1, other + 1);
        }
    }
    if !matrix.is_empty() {
        return Err(format!("it is binary DIMACS, and goes on past its {vertices} vertices"));
    }
    Ok(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    const THREE_EDGES: &[u8] = b"11\np edge 9 3\n\0\x80\x40\0\0\0\0\0\x01\0";

    #[test]
    fn each_bit_of_the_lower_triangle_is_an_edge() {
        assert_eq!(unpack(THREE_EDGES), Some(Ok("p edge 9 3\n\ne 2 1\ne 3 2\ne 9 8\n".into())));
    }

    #[test]
    fn a_preamble_that_is_said_to_be_a_byte_longer_reads_the_same() {
        assert_eq!(unpack(&[b"12", &THREE_EDGES[2..]].concat()), unpack(THREE_EDGES));
    }

    #[test]
    fn a_matrix_of_another_size_is_refused() {
        let refusal = |bytes: &[u8]| unpack(bytes).unwrap().unwrap_err();
        assert!(refusal(&THREE_EDGES[..THREE_EDGES.len() - 1]).contains("at vertex 9"));
        assert!(refusal(&[THREE_EDGES, b"\0"].concat()).contains("past its 9 vertices"));
    }

    #[test]
    fn an_edge_list_under_a_count_is_left_to_its_own_reader() {
        assert_eq!(unpack(b"6\np q 3\nq r 1\nr p 2\n"), None);
    }
}
