//! C++ names that are short enough for a flamegraph.
//!
//! A function keeps its namespaces and its class. Its template arguments and parameters stay too,
//! since they tell overloads apart, but they lose their own namespaces, and a long list is left out.

use cpp_demangle::{DemangleOptions, Symbol};

const LONGEST_TEMPLATE_ARGUMENTS: usize = 20;
const LONGEST_PARAMETERS: usize = 40;
/// Parts of a name that its author never wrote.
const UNWRITTEN: [&str; 4] = ["(anonymous namespace)::", "[abi:cxx11]", "__cxx11::", "__1::"];
/// The standard containers fill in these template arguments by default.
const DEFAULT_ARGUMENTS: [&str; 3] = ["allocator<", "char_traits<", "default_delete<"];
/// The operators that could be taken for a part of a list. Each comes before any that it begins with.
const OPERATORS: [&str; 13] =
    ["()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">", ","];

/// The name without its return type, if `symbol` is a mangled one.
pub(super) fn demangle(symbol: &str) -> Option<String> {
    // The library also reads bare types, and would turn a C function named `f` into `float`.
    if !symbol.starts_with("_Z") {
        return None;
    }
    let options = DemangleOptions::new().no_return_type();
    Symbol::new(symbol).ok()?.demangle_with_options(&options).ok()
}

pub(super) fn shorten(name: &str) -> String {
    let mut name = name.to_owned();
    for unwritten in UNWRITTEN {
        name = name.replace(unwritten, "");
    }
    read_item(&mut name.as_str(), None)
}

/// Takes one item of a list that ends with `closer` off the front of `rest`, or else the whole name.
fn read_item(rest: &mut &str, closer: Option<char>) -> String {
    let is_in_list = closer.is_some();
    let (mut item, mut start_of_word) = (String::new(), 0);
    while let Some(next) = rest.chars().next() {
        if let Some(operator) = OPERATORS.iter().find(|it| rest.starts_with(**it))
            && item[start_of_word..].rsplit(':').next() == Some("operator")
        {
            item += operator;
            *rest = &rest[operator.len()..];
            continue;
        }
        if is_in_list && (next == ',' || Some(next) == closer) {
            break;
        }
        if is_in_list && let Some(after_scope) = rest.strip_prefix("::") {
            item.truncate(start_of_word);
            *rest = after_scope;
            continue;
        }
        *rest = &rest[next.len_utf8()..];
        match next {
            '<' => item += &format!("<{}>", read_list(rest, '>', LONGEST_TEMPLATE_ARGUMENTS)),
            '(' => item += &format!("({})", read_list(rest, ')', LONGEST_PARAMETERS)),
            _ => item.push(next),
        }
        if next == ' ' {
            start_of_word = item.len();
        }
    }
    item.trim().replace("basic_string<char>", "string")
}

/// Takes the items up to `closer` off the front of `rest`, and `closer` too.
fn read_list(rest: &mut &str, closer: char, longest: usize) -> String {
    let mut items = Vec::new();
    loop {
        let item = read_item(rest, Some(closer));
        if items.is_empty() || !DEFAULT_ARGUMENTS.iter().any(|it| item.starts_with(it)) {
            items.push(item);
        }
        match rest.strip_prefix(',') {
            Some(others) => *rest = others,
            None => break,
        }
    }
    *rest = rest.strip_prefix(closer).unwrap_or(rest);
    let list = items.join(", ");
    if list.chars().count() > longest { "…".to_owned() } else { list }
}

#[cfg(test)]
mod tests {
    #[test]
    fn arguments_lose_what_their_author_did_not_write() {
        for (long, short) in [
            ("sat::Solver::add(sat::Clause*, int) const", "sat::Solver::add(Clause*, int) const"),
            ("sum(std::vector<int, std::allocator<int> > const&)", "sum(vector<int> const&)"),
            (
                "read[abi:cxx11](std::__cxx11::basic_string<char, std::char_traits<char>, \
                 std::allocator<char> >)",
                "read(string)",
            ),
            ("(anonymous namespace)::walk(unsigned long)", "walk(unsigned long)"),
            ("a::Heap<a::ScoreSmallerThanAnyOther>::up(int)", "a::Heap<…>::up(int)"),
            ("main::{lambda(int)#2}::operator()(int)", "main::{lambda(int)#2}::operator()(int)"),
            ("a::operator<(a::Lit, a::Lit)", "a::operator<(Lit, Lit)"),
            ("a::operator<< <a::Lit>(a::Out&, a::Lit)", "a::operator<< <Lit>(Out&, Lit)"),
            ("a::Ref::operator->()", "a::Ref::operator->()"),
            ("my_operator<a::B>(void (*)(a::B))", "my_operator<B>(void (*)(B))"),
            ("cut<short(", "cut<short()>"),
        ] {
            assert_eq!(super::shorten(long), short);
        }
    }
}
