//! Tokens. The first character chooses the nom parser, so no token is tried twice.

use std::borrow::Cow;

use nom::Parser;
use nom::bytes::complete::{tag, take_till, take_until, take_while};

use super::number::{number, overflowed};
use super::quoted::quoted;
use crate::chars::{is_alphanumeric, is_layout, is_symbol, needs_quotes};
use crate::{Span, SyntaxError, Term};

pub type Lexed<T> = Result<T, Box<SyntaxError>>;

#[derive(Debug)]
pub enum Token<'a> {
    /// An atom without quotes.
    Name(&'a str),
    Variable(&'a str),
    Number(Term),
    /// Text, with the kind of quote around it.
    Quoted(u8, Cow<'a, str>),
    /// One of `()[]{},|`.
    Punctuation(u8),
    FullStop,
    EndOfText,
}

impl Token<'_> {
    /// The name, if it may be an operator. Quotes that a name does not need make it a plain atom.
    pub fn operator_name(&self) -> Option<&str> {
        match self {
            Token::Name(name) => Some(name),
            Token::Quoted(b'\'', name) if needs_quotes(name) => Some(name),
            _ => None,
        }
    }
}

/// A place in a text. Copying it is how the parser looks ahead.
#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    pub text: &'a str,
    rest: &'a str,
    /// Where the last token started.
    start: usize,
    /// The first quote in this clause that was not closed on its own line.
    pub open_quote: Option<usize>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Lexer { text, rest: &text[offset..], start: offset, open_quote: None }
    }

    #[inline]
    pub fn offset(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    /// The last token's place.
    #[inline]
    pub fn span(&self) -> Span {
        Span { start: self.start, end: self.offset() }
    }

    /// The byte that touches the end of the last token.
    #[inline]
    pub fn adjacent(&self) -> Option<u8> {
        self.rest.as_bytes().first().copied()
    }

    /// Takes this ASCII character if it touches the end of the last token.
    #[inline]
    pub fn take_adjacent(&mut self, byte: u8) -> bool {
        let found = self.adjacent() == Some(byte);
        if found {
            self.start = self.offset();
            self.advance(1);
        }
        found
    }

    /// The next token. An error moves past the text at fault.
    #[inline(always)]
    pub fn next(&mut self) -> Lexed<Token<'a>> {
        loop {
            self.start = self.offset();
            let Some(first) = self.adjacent() else { return Ok(Token::EndOfText) };
            return Ok(match first {
                b' ' | b'\n' | b'\r' | b'\t' => {
                    self.advance(1);
                    continue;
                }
                b'a'..=b'z' => Token::Name(self.word()),
                b'A'..=b'Z' | b'_' => Token::Variable(self.word()),
                b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b'|' => {
                    self.advance(1);
                    Token::Punctuation(first)
                }
                b'0'..=b'9' => Token::Number(self.number()?),
                b'.' if self.rest[1..].chars().next().is_none_or(|c| is_layout(c) || c == '%') => {
                    self.advance(1);
                    Token::FullStop
                }
                _ => match self.uncommon(first)? {
                    Some(token) => token,
                    None => continue,
                },
            });
        }
    }

    /// The tokens that files of facts seldom hold. Comments and layout give none.
    #[inline(never)]
    fn uncommon(&mut self, first: u8) -> Lexed<Option<Token<'a>>> {
        let c = self.rest.chars().next().expect("a byte was seen");
        Ok(Some(match c {
            '%' => {
                self.take(take_till(|c| c == '\n' || c == '\r'));
                return Ok(None);
            }
            '/' if self.rest.starts_with("/*") => return self.block_comment().map(|()| None),
            '\'' | '"' | '`' => Token::Quoted(first, self.quoted(c)?),
            '!' | ';' => Token::Name(self.advance(1)),
            _ if is_layout(c) => {
                self.advance(c.len_utf8());
                return Ok(None);
            }
            _ if is_symbol(c) => Token::Name(self.take(take_while(is_symbol))),
            _ if !unicode_ident::is_xid_start(c) => {
                self.advance(c.len_utf8());
                let message = format!("the character U+{:04X} is not allowed here", u32::from(c));
                return Err(SyntaxError::at(self.span(), message));
            }
            _ if c.is_uppercase() => Token::Variable(self.word()),
            _ => Token::Name(self.word()),
        }))
    }

    #[inline]
    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    #[inline]
    fn take(&mut self, mut parser: impl Parser<&'a str, Output = &'a str, Error = ()>) -> &'a str {
        let taken;
        (self.rest, taken) = parser.parse(self.rest).unwrap_or((self.rest, ""));
        taken
    }

    #[inline]
    fn word(&mut self) -> &'a str {
        let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let length = self.rest.bytes().take_while(is_plain).count();
        match self.rest.as_bytes().get(length).is_none_or(u8::is_ascii) {
            true => self.advance(length),
            false => self.take(take_while(is_alphanumeric)),
        }
    }

    #[inline]
    pub fn number(&mut self) -> Lexed<Term> {
        let (rest, value) = number(self.rest).expect("a digit starts a number");
        let text = self.advance(self.rest.len() - rest.len());
        if overflowed(&value, text) {
            return Err(SyntaxError::at(self.span(), "this number is too large for a float"));
        }
        Ok(value)
    }

    fn block_comment(&mut self) -> Lexed<()> {
        let parsed = (tag::<_, _, ()>("/*"), take_until("*/"), tag("*/")).parse(self.rest);
        self.rest = parsed.as_ref().map_or("", |(rest, _)| rest);
        let opening = Span { start: self.start, end: self.start + 2 };
        parsed.map(drop).map_err(|_| SyntaxError::at(opening, "this comment has no closing `*/`"))
    }

    fn quoted(&mut self, quote: char) -> Lexed<Cow<'a, str>> {
        let start = self.start;
        let Some(quoted) = quoted(self.rest, quote) else {
            self.open_quote.get_or_insert(start);
            self.take(take_till(|c| c == '\n'));
            return Err(Box::new(unclosed_quote(start)));
        };
        self.advance(quoted.length);
        if quoted.spans_lines {
            self.open_quote.get_or_insert(start);
        }
        match quoted.bad_escape {
            None => Ok(quoted.text),
            Some(bad) => Err(SyntaxError::at(
                Span { start: start + bad.start, end: start + bad.end },
                r"unknown escape sequence; a backslash itself is written `\\`",
            )),
        }
    }
}

pub fn unclosed_quote(start: usize) -> SyntaxError {
    *SyntaxError::at(Span { start, end: start + 1 }, "this quote is not closed on its line")
}
