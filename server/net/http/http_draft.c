// Collects the body of an answer in memory.
#include "net/http/http_draft.h"

#include "room/mail.h"

bool http_draft_open(http_draft *self)
{
    *self = (http_draft){0};
    self->out = open_memstream(&self->text, &self->size);
    return self->out != NULL;
}

void http_draft_send(http_draft *self, http_request *request, int status, const char *content_type)
{
    const bool was_written = self->out && !ferror(self->out);
    if (self->out && fclose(self->out) == 0 && was_written) {
        http_respond(request, &(http_response){.status = status,
                                               .content_type = content_type,
                                               .body = {(uint8_t *)self->text, self->size}});
    } else {
        wire_error error;
        fail_for_memory(&error);
        http_refuse(request, 503, NULL, &error);
    }
    free(self->text);
}
