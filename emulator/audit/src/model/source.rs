//! What a piece of SQL mentions, with the functions and views that it uses.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use emulator_engine::catalog::{Catalog, Function, Oid};
use emulator_syntax::{Lexer, TokenKind};

/// The words of SQL that matter here. Brackets, casts, `lower` and qualifiers are left out, so that
/// `(t.owner)::text = (select auth.uid() as uid)` is a name, `=` and the caller.
#[derive(Clone, PartialEq)]
enum Token {
    Name(String),
    Literal(String),
    Operator(String),
    CallerId,
    CallerEmail,
}

/// One expression, query or body.
pub struct Passage(Vec<Token>);

impl Passage {
    pub fn read(sql: &str) -> Self {
        let mut lexer = Lexer::new(sql);
        let mut tokens = Vec::new();
        let mut skips_name = false;
        while let Some(token) = lexer
            .next_token()
            .ok()
            .filter(|it| it.kind != TokenKind::End)
        {
            let text = token.text.to_string();
            match token.kind {
                _ if token.is("::") || token.is("as") => skips_name = true,
                _ if token.is("select") || token.is("any") || token.is("array") => {
                    skips_name = false
                }
                _ if token.is(".") => {
                    if matches!(tokens.last(), Some(Token::Name(name)) if name != "auth") {
                        tokens.pop();
                    }
                }
                _ if token.is_label() && std::mem::take(&mut skips_name) => {}
                _ if ["lower", "upper", "trim", "btrim"]
                    .iter()
                    .any(|it| token.is(it)) => {}
                _ if token.is_label() => tokens.push(Token::Name(text)),
                TokenKind::String | TokenKind::Integer(_) | TokenKind::Numeric => {
                    tokens.push(Token::Literal(text));
                }
                TokenKind::Operator => tokens.push(Token::Operator(text)),
                _ => {}
            }
            fold_caller(&mut tokens);
        }
        Self(tokens)
    }

    fn ties_to_caller(&self, column: &str) -> bool {
        use Token::{CallerEmail, CallerId, Name, Operator};
        self.0.windows(3).any(|it| match it {
            [Name(name), Operator(operator), CallerId | CallerEmail]
            | [CallerId | CallerEmail, Operator(operator), Name(name)] => {
                operator == "=" && name == column
            }
            _ => false,
        })
    }
}

/// Replaces a way of naming the caller, if the tokens end in one.
fn fold_caller(tokens: &mut Vec<Token>) {
    use Token::{CallerEmail, CallerId, Literal, Name, Operator};
    let (length, caller) = match &tokens[..] {
        [.., Name(a), Name(b)] if a == "auth" && b == "uid" => (2, CallerId),
        [.., Name(a), Name(b)] if a == "auth" && b == "email" => (2, CallerEmail),
        [.., Name(a), Name(b), Operator(_), Literal(claim)] if a == "auth" && b == "jwt" => {
            match claim.as_str() {
                "sub" => (4, CallerId),
                "email" => (4, CallerEmail),
                _ => return,
            }
        }
        [.., Literal(name)] if name == "request.jwt.claim.sub" => (1, CallerId),
        _ => return,
    };
    tokens.truncate(tokens.len() - length);
    tokens.push(caller);
}

type Definition = (Rc<Passage>, Option<Oid>);

/// The project's functions and views by name, each read once.
pub struct Library {
    definitions: HashMap<String, Vec<Definition>>,
}

impl Library {
    pub fn new(catalog: &Catalog, is_own: impl Fn(Oid, Option<Oid>) -> bool) -> Self {
        let mut definitions = HashMap::<_, Vec<_>>::new();
        for function in catalog
            .functions()
            .filter(|it| is_own(it.schema, it.extension))
        {
            let definer = function.security_definer.then_some(function.oid);
            let read = (Rc::new(Passage::read(&function.body)), definer);
            definitions
                .entry(function.name.clone())
                .or_default()
                .push(read);
        }
        for view in catalog
            .relations()
            .filter(|it| is_own(it.schema, it.extension))
        {
            if let Some(query) = &view.query {
                let definer = (!view.security_invoker()).then_some(view.oid);
                let read = (Rc::new(Passage::read(query.sql())), definer);
                definitions.entry(view.name.clone()).or_default().push(read);
            }
        }
        Self { definitions }
    }

    pub fn source(&self, sql: &str) -> Source {
        let mut source = Source::default();
        let mut waiting = vec![Rc::new(Passage::read(sql))];
        while let Some(passage) = waiting.pop() {
            for token in &passage.0 {
                if let Token::Name(name) = token
                    && source.names.insert(name.clone())
                {
                    for (used, definer) in self.definitions.get(name).into_iter().flatten() {
                        source.definers.extend(definer);
                        waiting.push(used.clone());
                    }
                }
            }
            source.passages.push(passage);
        }
        source
    }

    pub fn of_function(&self, function: &Function) -> Source {
        let mut source = self.source(&function.body);
        source
            .definers
            .extend(function.security_definer.then_some(function.oid));
        source
    }
}

/// Passages, and all that they use.
#[derive(Clone, Default)]
pub struct Source {
    passages: Vec<Rc<Passage>>,
    names: BTreeSet<String>,
    /// The functions and views among them that run with their owner's rights.
    pub definers: BTreeSet<Oid>,
}

impl Source {
    pub fn add(&mut self, other: &Source) {
        for passage in &other.passages {
            if !self.passages.iter().any(|it| Rc::ptr_eq(it, passage)) {
                self.passages.push(passage.clone());
            }
        }
        self.names.extend(other.names.iter().cloned());
        self.definers.extend(&other.definers);
    }

    pub fn names(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// Whether a column of this name may be in a condition, and is not only selected.
    pub fn tests(&self, column: &str) -> bool {
        let is_before = |it: &Token| match it {
            Token::Name(word) => ["where", "and", "or", "not", "if", "when", "on", "coalesce"]
                .contains(&word.as_str()),
            other => matches!(other, Token::Operator(_)),
        };
        let is_after = |it: &Token| match it {
            Token::Name(word) => ["is", "in", "not", "and", "or"].contains(&word.as_str()),
            other => matches!(other, Token::Operator(_)),
        };
        let is_it = |it: &Token| matches!(it, Token::Name(name) if name == column);
        self.names(column)
            && self.tails().any(|tail| match tail {
                [first, second, ..] => {
                    is_before(first) && is_it(second) || is_it(first) && is_after(second)
                }
                _ => false,
            })
    }

    /// Each token with all that follows it in its passage.
    fn tails(&self) -> impl Iterator<Item = &[Token]> {
        let passages = self.passages.iter();
        passages.flat_map(|it| (0..it.0.len()).map(|at| &it.0[at..]))
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.tails().filter_map(|tail| match tail {
            [Token::Literal(text), ..] => Some(text.as_str()),
            _ => None,
        })
    }

    /// Whether it asks who the caller is, and not only whether there is one.
    pub fn asks_who(&self) -> bool {
        self.tails().any(|tail| match tail {
            [Token::CallerId, Token::Name(next), ..] if next == "is" => tail
                .iter()
                .take(4)
                .any(|it| *it == Token::Name("distinct".into())),
            [Token::CallerId | Token::CallerEmail, ..] => true,
            [Token::Literal(claim), ..] => claim.contains("_metadata"),
            _ => false,
        })
    }

    pub fn asks_for_second_factor(&self) -> bool {
        self.literals().any(|it| it == "aal2")
    }

    /// Whether it compares a column of this name with the caller's id or email.
    pub fn ties_to_caller(&self, column: &str) -> bool {
        self.names(column) && self.passages.iter().any(|it| it.ties_to_caller(column))
    }

    /// The same, in a passage that names the table too.
    pub fn ties_to_caller_in(&self, table: &str, column: &str) -> bool {
        let table = Token::Name(table.to_owned());
        let mut passages = self.passages.iter().filter(|_| self.names(column));
        passages.any(|it| it.0.contains(&table) && it.ties_to_caller(column))
    }

    /// The constants that follow a name closely, as in `role in ('owner', 'admin')`.
    pub fn literals_after(&self, name: &str) -> Vec<String> {
        let mut found = Vec::new();
        if !self.names(name) {
            return found;
        }
        for tail in self.tails() {
            if !matches!(&tail[0], Token::Name(it) if it == name) {
                continue;
            }
            for token in &tail[1..] {
                match token {
                    Token::Literal(text) if !found.contains(text) => found.push(text.clone()),
                    Token::Name(word) if !["in", "not", "between"].contains(&word.as_str()) => {
                        break;
                    }
                    _ => {}
                }
            }
        }
        found
    }

    /// The request headers that it reads, each with the constant that follows it.
    pub fn headers(&self) -> Vec<(&str, Option<&str>)> {
        let mut headers = Vec::new();
        for tail in self.tails() {
            let mut near = tail.iter().take(8).map(|it| match it {
                Token::Literal(text) => Some(text.as_str()),
                _ => None,
            });
            if near.next() == Some(Some("request.headers")) {
                let mut near = near.flatten().filter(|it| !["", "{}"].contains(it));
                headers.extend(near.next().map(|name| (name, near.next())));
            }
        }
        headers.sort_unstable();
        headers.dedup();
        headers
    }

    /// The keys that it reads from `user_metadata` or `app_metadata`, by the word `user` or `app`,
    /// each with the constants that follow it.
    pub fn metadata_keys(&self, whose: &str) -> Vec<(String, Vec<String>)> {
        let (claim, column) = (
            format!("{whose}_metadata"),
            format!("raw_{whose}_meta_data"),
        );
        let mut keys: Vec<(String, Vec<String>)> = Vec::new();
        for tail in self.tails() {
            let (key, rest) = match tail {
                [Token::Literal(path), rest @ ..] if path.starts_with(&format!("{{{claim},")) => {
                    (path[claim.len() + 2..].trim_matches([' ', '}']), rest)
                }
                [
                    Token::Literal(name) | Token::Name(name),
                    Token::Operator(_),
                    Token::Literal(key),
                    rest @ ..,
                ] if *name == claim || *name == column => (key.as_str(), rest),
                _ => continue,
            };
            let near = rest.iter().take(5).filter_map(|it| match it {
                Token::Literal(text) => Some(text.clone()),
                _ => None,
            });
            match keys.iter_mut().find(|it| it.0 == key) {
                Some(known) => known.1.extend(near),
                None => keys.push((key.to_owned(), near.collect())),
            }
        }
        keys
    }
}
