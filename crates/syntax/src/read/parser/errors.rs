//! What the parser says about a faulty clause, and how it finds the next one.

use super::{Bracket, Parser};
use crate::read::lexer::{Lexer, Token, unclosed_quote};
use crate::{Atom, Span, SyntaxError};

impl Parser<'_> {
    /// Moves to the end of the clause in which the error arose, and gives the error to report.
    pub fn recover(&mut self, mut error: SyntaxError) -> SyntaxError {
        self.operands.clear();
        self.pending.clear();
        self.frames.clear();
        self.names.clear();
        self.numbers.clear();
        let text = self.lexer.text;
        let mut ended = self.last_token_ends_clause();
        loop {
            // A stray quote swallows the lines after it, and is then the likeliest cause.
            if let Some(quote) = self.lexer.open_quote {
                if quote <= error.span.start {
                    error = unclosed_quote(quote);
                }
                let line = text[quote..].lines().next().unwrap_or("");
                self.lexer = Lexer::new(text, quote + line.len());
                ended = line.trim_end().ends_with('.');
            }
            if ended {
                return error;
            }
            ended = self
                .lexer
                .next()
                .is_ok_and(|token| matches!(token, Token::EndOfText) || self.ends_clause(&token));
        }
    }

    fn last_token_ends_clause(&self) -> bool {
        let mut again = Lexer::new(self.lexer.text, self.lexer.span().start);
        again.next().is_ok_and(|token| self.ends_clause(&token))
    }

    pub(super) fn missing_operand(&self, found: &Token) -> Box<SyntaxError> {
        self.unexpected(found, "a term", "")
    }

    pub(super) fn missing_operator(&self, found: &Token) -> Box<SyntaxError> {
        let expected = match self.frames.last().map(|frame| &frame.bracket) {
            None => "an operator or a full stop",
            Some(Bracket::Arguments(_)) => "`,` or `)`",
            Some(Bracket::List) => "`,`, `|` or `]`",
            Some(Bracket::Tail) => "`]` after the list's tail",
            Some(Bracket::Round) => "an operator or `)`",
            Some(Bracket::Curly) => "an operator or `}`",
        };
        let (before, after) = self.lexer.text.split_at(self.lexer.span().start);
        let curved = ['‘', '’', '“', '”'];
        let hint = match found {
            Token::FullStop | Token::EndOfText => "",
            _ if before.ends_with(curved) || after.starts_with(curved) => {
                "; Prolog's quotes are the straight ones"
            }
            Token::Name(name) if name.starts_with('.') => "; a full stop needs a space after it",
            Token::Punctuation(b'(') => "; arguments must touch a name that starts in lower case",
            Token::Punctuation(_) => "",
            _ if self.frames.is_empty() && before.trim_end_matches([' ', '\t']).ends_with('\n') => {
                "; the line before may lack a full stop or a comma"
            }
            _ => "",
        };
        self.unexpected(found, expected, hint)
    }

    pub(super) fn clash(&self, name: &str, other: &Atom) -> Box<SyntaxError> {
        let other = other.as_str();
        let mut message = format!("the priorities of `{other}` and `{name}` clash; add brackets");
        if name == ":-" {
            message.push_str(", or a full stop before this clause");
        }
        SyntaxError::at(self.lexer.span(), message)
    }

    fn unexpected(&self, found: &Token, expected: &str, hint: &str) -> Box<SyntaxError> {
        let mut span = self.lexer.span();
        let found = match found {
            Token::EndOfText => {
                let end = self.lexer.text.trim_end().len();
                span = Span { start: end, end };
                "the end of the text".to_owned()
            }
            Token::FullStop => "a full stop".to_owned(),
            Token::Quoted(..) => "quoted text".to_owned(),
            _ => format!("`{:.40}`", &self.lexer.text[span.start..span.end]),
        };
        SyntaxError::at(span, format!("expected {expected}, found {found}{hint}"))
    }
}
