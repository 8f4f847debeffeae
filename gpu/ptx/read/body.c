#include "gpu/ptx/read/body.h"

#include <xxhash.h>

#include "gpu/ptx/instructions/families.h"
#include "gpu/ptx/read/declaration.h"
#include "gpu/ptx/read/names.h"

enum { MOST_INSTRUCTIONS = 1 << 22, MOST_KERNEL_PARAMETER_BYTES = 32764 };

typedef struct {
    Lexer lexer;
    Decoder decoder;
    Names names;
    uint32_t parameter_bytes; /* of the scopes that are open */
    uint32_t kernel_parameter_bytes;
    uint32_t shared_windows;
    BasicBlock *block; /* NULL where the next instruction starts one */
    LIST(SourceLine) block_lines;
} Body;

static Name private_variable(Body *body, const Declaration *declaration, bool is_parameter) {
    Function *function = body->decoder.function;
    uint32_t *used = is_parameter ? &body->parameter_bytes : &function->local_bytes;
    uint32_t offset = declaration_place(&body->lexer, declaration, used, MOST_LOCAL_BYTES);
    function->parameter_bytes = MAX(function->parameter_bytes, body->parameter_bytes);
    return (Name){{OPERAND_VARIABLE, .space = SPACE_PRIVATE, .bytes = (uint32_t)declaration->bytes,
                   .offset = window_start(is_parameter, PRIVATE_WINDOW_BITS) + offset}};
}

static Name shared_variable(Body *body, const Declaration *declaration) {
    Name name = {{.space = SPACE_SHARED}, .array = {DYNAMIC_WINDOW, 0, 1}};
    if (declaration->is_unsized)
        return name;
    bool has_window = body->decoder.function->is_kernel &&
                      FIRST_KERNEL_WINDOW + body->shared_windows < FIRST_MODULE_WINDOW;
    name.array = (SharedArray){has_window ? FIRST_KERNEL_WINDOW + body->shared_windows++ : 0, 0,
                               declaration->alignment};
    declaration_place(&body->lexer, declaration, &name.array.bytes, MOST_SHARED_BYTES);
    return name;
}

static Name register_name(const Declaration *declaration) {
    bool is_simulated = declaration->vector == 1 && declaration->type != TYPE_NONE;
    return (Name){{is_simulated ? OPERAND_REGISTER : OPERAND_NONE, .type = declaration->type},
                  declaration->range};
}

static void read_declarations(Body *body) {
    Lexer *lexer = &body->lexer;
    Token space = lexer_take(lexer);
    Declaration declaration = declaration_start(lexer);
    do {
        declaration_read_name(lexer, &declaration);
        names_declare(&body->names, declaration.name,
                      token_is(space, ".reg") ? register_name(&declaration)
                      : token_is(space, ".shared")
                          ? shared_variable(body, &declaration)
                          : private_variable(body, &declaration, token_is(space, ".param")));
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

static void read_parameters(Body *body, Parameters *parameters) {
    Lexer *lexer = &body->lexer;
    if (!lexer_accept(lexer, "(") || lexer_accept(lexer, ")"))
        return;
    do {
        bool is_register = lexer_accept(lexer, ".reg");
        Declaration declaration = declaration_start(lexer);
        declaration_read_name(lexer, &declaration);
        KernelParameter parameter = {0, is_register ? 0 : (uint32_t)declaration.bytes};
        Name name = register_name(&declaration);
        if (body->decoder.function->is_kernel) {
            parameter.offset = declaration_place(lexer, &declaration, &body->kernel_parameter_bytes,
                                                 MOST_KERNEL_PARAMETER_BYTES);
            name = (Name){
                {OPERAND_KERNEL_PARAMETER, .space = SPACE_PRIVATE, .offset = parameter.offset}};
        } else if (!is_register) {
            name = private_variable(body, &declaration, true);
            parameter.offset = (uint32_t)name.meaning.offset - window_start(1, PRIVATE_WINDOW_BITS);
        }
        names_declare(&body->names, declaration.name, name);
        LIST_PUSH(body->decoder.arena, *parameters, parameter);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ")");
}

static Dim3 read_block_size(Lexer *lexer) {
    unsigned size[3] = {1, 1, 1};
    for (size_t axis = 0; axis < 3 && (axis == 0 || lexer_accept(lexer, ",")); axis++)
        size[axis] = (unsigned)lexer_count(lexer, UINT16_MAX);
    return (Dim3){size[0], size[1], size[2]};
}

static void read_header(Body *body) {
    Lexer *lexer = &body->lexer;
    Function *function = body->decoder.function;
    read_parameters(body, &function->results);
    lexer_name(lexer);
    read_parameters(body, &function->parameters);
    uint64_t most_threads = MAX_BLOCK_THREADS;
    while (lexer->token.kind != TOKEN_END && !token_is(lexer->token, "{")) {
        Token word = lexer_take(lexer);
        if (token_is(word, ".reqntid"))
            most_threads = dim3_count(function->required_block = read_block_size(lexer));
        else if (token_is(word, ".maxntid"))
            most_threads = dim3_count(read_block_size(lexer));
    }
    function->most_threads = (unsigned)MIN(most_threads, MAX_BLOCK_THREADS);
}

static void end_block(Body *body) {
    if (body->block && body->block_lines.count > 0) {
        body->block->lines = arena_copy(body->decoder.arena, body->block_lines.items,
                                        body->block_lines.count * sizeof(SourceLine));
        body->block->line_count = body->block_lines.count;
    }
    body->block = NULL;
    body->block_lines.count = 0;
}

static void note_line(Body *body, SourceLine line) {
    const size_t most_compared = 16;
    for (size_t back = 1; back <= MIN(body->block_lines.count, most_compared); back++) {
        const SourceLine *known = &body->block_lines.items[body->block_lines.count - back];
        if (known->line == line.line && known->file == line.file)
            return;
    }
    LIST_PUSH(body->decoder.scratch, body->block_lines, line);
}

static void enter_block(Body *body) {
    Decoder *decoder = &body->decoder;
    Function *function = decoder->function;
    decoder->now = (Statement){.line = body->lexer.line};
    if (!body->block) {
        body->block = ARENA_NEW(decoder->arena, BasicBlock, 1);
        body->block->id = XXH3_64bits_withSeed(function->symbol, strlen(function->symbol),
                                               function->blocks.count);
        LIST_PUSH(decoder->arena, function->blocks, body->block);
        decode_block_start(decoder, body->block);
    }
    if (decoder->lines.now.is_users) {
        note_line(body, decoder->lines.now.line);
        note_line(body, decoder->lines.now.outermost);
    }
}

static void read_spelling(Body *body, Token word) {
    Statement *now = &body->decoder.now;
    for (size_t length = 0;; word = lexer_take(&body->lexer)) {
        if (!require(&body->decoder, length + word.length < sizeof now->spelling))
            word.length = (unsigned)(sizeof now->spelling - 1 - length);
        memcpy(now->spelling + length, word.text, word.length);
        length += word.length;
        if (body->lexer.token.kind != TOKEN_DIRECTIVE)
            break;
    }
    char *rest = memcpy(now->words, now->spelling, sizeof now->words);
    now->name = strsep(&rest, ".");
    for (const char *part; (part = strsep(&rest, "."));) {
        Type type = type_named(part, (unsigned)strlen(part));
        if (type && require(&body->decoder, now->type_count < MOST_TYPES))
            now->types[now->type_count++] = type;
        else if (require(&body->decoder, now->modifier_count < MOST_MODIFIERS))
            now->modifiers[now->modifier_count++] = part;
    }
}

static void read_guard(Body *body) {
    Statement *now = &body->decoder.now;
    now->name = "";
    now->guard_flip = lexer_accept(&body->lexer, "!") ? UINT32_MAX : 0;
    Operand guard = operand_read(&body->names, &body->lexer);
    if (require(&body->decoder, guard.kind == OPERAND_REGISTER))
        now->guard = source(&body->decoder, &guard, TYPE_PRED);
}

/* `word` is its first token, which has been taken. */
static void read_instruction(Body *body, Token word) {
    Lexer *lexer = &body->lexer;
    Decoder *decoder = &body->decoder;
    Statement *now = &decoder->now;
    enter_block(body);
    if (token_is(word, "@")) {
        read_guard(body);
        word = lexer_name(lexer);
    }
    read_spelling(body, word);
    while (!lexer_accept(lexer, ";") && (now->operand_count == 0 || lexer_expect(lexer, ","))) {
        Operand operand = operand_read(&body->names, lexer);
        if (require(decoder, now->operand_count < MOST_OPERANDS))
            now->operands[now->operand_count++] = operand;
    }
    decode_statement(decoder);
    const Function *function = decoder->function;
    unsigned flow = function->code.items[function->code.count - 1].flow;
    if (flow == FLOW_BRANCH || flow == FLOW_LEAVE)
        end_block(body);
    if (function->code.count > MOST_INSTRUCTIONS)
        lexer_fail(lexer, "a function has more than %d instructions", MOST_INSTRUCTIONS);
}

static void read_statement(Body *body) {
    Lexer *lexer = &body->lexer;
    Function *function = body->decoder.function;
    bool is_extern = lexer_accept(lexer, ".extern");
    Token first = lexer->token;
    if (lexer_accept(lexer, ".loc")) {
        lines_read(&body->decoder.lines, lexer, function->module);
    } else if (token_is(first, ".reg") || token_is(first, ".param") || token_is(first, ".local") ||
               token_is(first, ".shared")) {
        read_declarations(body);
    } else if (lexer_accept(lexer, ".global") || lexer_accept(lexer, ".const")) {
        variables_read(lexer, function->module, is_extern);
    } else if (first.kind == TOKEN_DIRECTIVE || token_is(first, ";")) {
        lexer_skip_statement(lexer);
    } else if (first.kind != TOKEN_NAME && !token_is(first, "@")) {
        lexer_fail_expecting(lexer, "a statement");
    } else if (lexer_take(lexer), !lexer_accept(lexer, ":")) {
        read_instruction(body, first);
    } else if (lexer_accept(lexer, ".branchtargets")) {
        LIST(Operand) labels = {0};
        do
            LIST_PUSH(body->decoder.scratch, labels,
                      ((Operand){OPERAND_NAME, .name = lexer_name(lexer)}));
        while (lexer_accept(lexer, ","));
        names_declare(&body->names, first,
                      (Name){{OPERAND_LIST, .items = labels.items, .count = labels.count}});
    } else {
        names_declare(&body->names, first, (Name){{OPERAND_NAME, .count = function->code.count}});
        end_block(body);
    }
}

static void read_scope(Body *body, unsigned depth) {
    Lexer *lexer = &body->lexer;
    if (depth > MOST_NESTING)
        lexer_fail(lexer, "braces are nested more than %d deep", MOST_NESTING);
    lexer_expect(lexer, "{");
    uint32_t parameter_bytes = body->parameter_bytes;
    names_enter_scope(&body->names);
    while (!lexer->has_failed && !token_is(lexer->token, "}")) {
        if (token_is(lexer->token, "{"))
            read_scope(body, depth + 1);
        else
            read_statement(body);
    }
    lexer_take(lexer);
    names_leave_scope(&body->names);
    body->parameter_bytes = parameter_bytes;
}

static void resolve_jumps(Body *body) {
    LIST_EACH (jump, body->decoder.jumps) {
        const Name *label = names_find(&body->names, jump->label, jump->scope);
        body->lexer.line = jump->line;
        if (label && label->meaning.kind == OPERAND_NAME)
            body->decoder.function->code.items[jump->instruction].target = label->meaning.count;
        else
            lexer_fail(&body->lexer, "there is no label %.*s", (int)jump->label.length,
                       jump->label.text);
    }
}

static void keep_code(Decoder *decoder) {
    Function *function = decoder->function;
    LIST_DETACH(decoder->arena, function->code);
    char *room = arena_take(decoder->arena, decoder->constants->len + SLOT_BYTES);
    function->constants = room + (-(uintptr_t)room % SLOT_BYTES);
    if (decoder->constants->len > 0)
        memcpy(function->constants, decoder->constants->data, decoder->constants->len);
}

static bool read_body(Function *function, Status *status) {
    Arena scratch = {0};
    Body body = {lexer_start(function->header, function->header_line, status),
                 {function, &function->module->arena, &scratch, .lines = lines_start(&scratch),
                  .constants = g_byte_array_new(),
                  .constant_slots = {g_hash_table_new(g_int64_hash, g_int64_equal),
                                     g_hash_table_new(g_int64_hash, g_int64_equal)}}};
    body.names = names_start(&body.decoder);
    function->register_bytes = FIRST_FREE_SLOT;
    read_header(&body);
    read_scope(&body, 0);
    end_block(&body);
    body.decoder.now = (Statement){.name = "ret", .line = body.lexer.line};
    decode_statement(&body.decoder);
    resolve_jumps(&body);
    keep_code(&body.decoder);
    names_free(&body.names);
    lines_free(&body.decoder.lines);
    g_byte_array_unref(body.decoder.constants);
    for (size_t i = 0; i < COUNT_OF(body.decoder.constant_slots); i++)
        g_hash_table_unref(body.decoder.constant_slots[i]);
    arena_free(&scratch);
    return !body.lexer.has_failed;
}

bool function_decode(Function *function, Status *status) {
    if (function->state == FUNCTION_UNREAD) {
        function->state = read_body(function, status) ? FUNCTION_DECODED : FUNCTION_BROKEN;
        if (function->state == FUNCTION_BROKEN)
            function->failure = arena_copy(&function->module->arena, status, sizeof *status);
    }
    if (function->failure)
        *status = *function->failure;
    return !function->failure;
}
