#include "ui/widgets/syntax.h"

#include <ctype.h>

#include "base/path.h"
#include "base/text.h"

struct quote {
    const char *open, *close; /* a NULL `close` is the end of the line */
    enum style style;
    bool spans_lines;
};

/* Words are listed between blanks. */
struct language {
    const char *extensions, *keywords, *defining_keywords;
    struct quote quotes[6];
};

static const struct language languages[] = {
    {
        " py pyw pyi pyx ipy ",
        " False None True and as assert async await break class continue def del elif else except "
        "finally for from global if import in is lambda nonlocal not or pass raise return try "
        "while with yield ",
        " def class ",
        {
            { "#", NULL, STYLE_COMMENT },
            { "\"\"\"", "\"\"\"", STYLE_STRING, true },
            { "'''", "'''", STYLE_STRING, true },
            { "\"", "\"", STYLE_STRING },
            { "'", "'", STYLE_STRING },
        },
    },
    {
        " c h cc cpp cxx hpp cu go js mjs cjs ts java rs php ",
        " async await break case catch class const continue default defer do else enum false fn "
        "for func function go "
        "if impl import let new nil null package range return static struct switch throw true try "
        "type typedef var while ",
        " class fn func function ",
        {
            { "//", NULL, STYLE_COMMENT },
            { "/*", "*/", STYLE_COMMENT, true },
            { "`", "`", STYLE_STRING, true },
            { "\"", "\"", STYLE_STRING },
            { "'", "'", STYLE_STRING },
        },
    },
};

static bool is_listed(const char *list, struct span word)
{
    struct span rest = span_of(list);
    for (struct span listed; span_next_word(&rest, &listed);)
        if (span_equal(listed, word))
            return true;
    return false;
}

const struct language *language_of(const char *path)
{
    struct span stem, extension;
    if (!span_split_last(span_of(path_base_name(path)), '.', &stem, &extension))
        return &languages[0]; /* a script, or a notebook's cell */
    for (size_t i = 0; i < COUNT(languages); i++)
        if (is_listed(languages[i].extensions, extension))
            return &languages[i];
    return NULL;
}

static size_t quoted_length(struct lexer *lexer, struct span line, size_t at)
{
    const struct quote *quote = &lexer->language->quotes[lexer->open_quote - 1];
    for (; quote->close && at < line.length; at++) {
        if (line.start[at] == '\\' && quote->style == STYLE_STRING) {
            at++;
        } else if (span_starts_with(span_from(line, at), quote->close)) {
            lexer->open_quote = 0;
            return at + strlen(quote->close);
        }
    }
    if (!quote->spans_lines)
        lexer->open_quote = 0;
    return line.length;
}

static enum style take_word(struct lexer *lexer, struct span line, size_t *length)
{
    bool is_number = isdigit((unsigned char)line.start[0]);
    while (*length < line.length &&
           (is_word_byte(line.start[*length]) || (is_number && line.start[*length] == '.')))
        ++*length;
    struct span word = span_head(line, *length);
    bool is_definition = lexer->expects_name || line.start[0] == '@';
    lexer->expects_name = is_listed(lexer->language->defining_keywords, word);
    if (is_number)
        return STYLE_NUMBER;
    if (is_listed(lexer->language->keywords, word))
        return STYLE_KEYWORD;
    return is_definition ? STYLE_DEFINITION : STYLE_TEXT;
}

static enum style take_token(struct lexer *lexer, struct span line, size_t *length)
{
    const struct quote *quotes = lexer->language->quotes;
    size_t opening = 0;
    for (uint8_t i = 0; !lexer->open_quote && quotes[i].open; i++) {
        if (line.start[0] == quotes[i].open[0] && span_starts_with(line, quotes[i].open)) {
            lexer->open_quote = i + 1;
            opening = strlen(quotes[i].open);
        }
    }
    if (lexer->open_quote) {
        enum style style = quotes[lexer->open_quote - 1].style;
        *length = quoted_length(lexer, line, opening);
        return style;
    }
    *length = 1;
    if (!lexer->only_quotes && (is_word_byte(line.start[0]) || line.start[0] == '@'))
        return take_word(lexer, line, length);
    lexer->expects_name &= line.start[0] == ' ';
    return STYLE_TEXT;
}

enum style next_token(struct lexer *lexer, struct span *line, struct span *token)
{
    size_t length = line->length;
    enum style style = lexer->language ? take_token(lexer, *line, &length) : STYLE_TEXT;
    *token = span_head(*line, length);
    *line = span_from(*line, length);
    return style;
}
