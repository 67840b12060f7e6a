// Makes and frees parcels.
#include "room/parcel.h"

#include <stdlib.h>

parcel *parcel_create(parcel_kind kind, size_t most_recipients)
{
    parcel *self = malloc(sizeof *self + most_recipients * sizeof *self->recipients);
    if (self)
        *self = (parcel){.mail.kind = MAIL_PARCEL, .kind = kind};
    return self;
}

void parcel_destroy(parcel *self)
{
    if (!self)
        return;
    shared_frame_release(self->frame);
    free(self->reason);
    free(self);
}
