//! The binary form of a DIMACS graph, whose files end in `.b`.
//!
//! Its first line gives the length of a preamble, which holds the comments and the `p` line of the
//! text form. Then comes the lower triangle of the adjacency matrix, diagonal included. Each row
//! begins a new byte, and a byte's highest bit is its first.

use tourlab_board::MAX_EDGES;

/// A binary file in the text form.
#[derive(Debug, PartialEq)]
pub struct Unpacked {
    pub text: String,
    /// Says so if the preamble counts other edges than the matrix has.
    pub remark: Option<String>,
}

/// Returns `None` if these bytes do not begin like the binary form.
pub fn unpack(bytes: &[u8]) -> Option<Result<Unpacked, String>> {
    let line_end = bytes.iter().position(|&byte| byte == b'\n')?;
    let stated: usize = str::from_utf8(&bytes[..line_end]).ok()?.trim().parse().ok()?;
    let rest = &bytes[line_end + 1..];
    // Some published files count the matrix's first byte, which is zero, as part of the preamble.
    let length = stated - usize::from(rest.get(..stated)?.ends_with(b"\0"));
    let (preamble, matrix) = rest.split_at(length);
    // The first row has one bit, and so is never a character. In a text file it would be.
    if matrix.first().is_some_and(|&row| row & 0x7f != 0) {
        return None;
    }
    let (kind, vertices, promised) = String::from_utf8_lossy(preamble).lines().find_map(header)?;
    Some(edge_lines(matrix, vertices).map(|lines| {
        // Many files keep the count of a text that listed some edges twice. The length of the matrix
        // has shown that nothing is missing, so that count is no reason to refuse them.
        let edges = lines.lines().count();
        let remark = (![edges, 2 * edges].contains(&promised))
            .then(|| format!("its `p` line counts {promised} edges, but its matrix has {edges}"));
        Unpacked { text: format!("p {kind} {vertices} {edges}\n{lines}"), remark }
    }))
}

/// The kind of problem, the vertices and the edges of a line such as `p edge 9 3`.
fn header(line: &str) -> Option<(String, usize, usize)> {
    let (kind, vertices, edges) = match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["p", kind, vertices, edges] => (kind, vertices, edges),
        ["p", vertices, edges] => ("edge", vertices, edges),
        _ => return None,
    };
    Some((kind.to_owned(), vertices.parse().ok()?, edges.parse().ok()?))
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
        let text = "p edge 9 3\ne 2 1\ne 3 2\ne 9 8\n".to_owned();
        assert_eq!(unpack(THREE_EDGES), Some(Ok(Unpacked { text, remark: None })));
    }

    #[test]
    fn any_kind_of_problem_is_read_and_the_matrix_overrules_the_count_of_edges() {
        let Unpacked { text, remark } = unpack(b"12\np  band 2 5\n\x80\xc0").unwrap().unwrap();
        assert_eq!(text, "p band 2 3\ne 1 1\ne 2 1\ne 2 2\n");
        assert_eq!(remark.unwrap(), "its `p` line counts 5 edges, but its matrix has 3");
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
        assert_eq!(unpack(b"6\np 2 3\n2 r 1\nr p 2\n"), None);
    }
}
