// The command that lists a room's materials.
#include "commands.h"
#include "errand.h"
#include "safe_text.h"
#include "wire/text.h"

static wire_word combine_word(orr_client_combine way)
{
    return wire_enum_word(&orrery__v1__combine__descriptor, (int)way);
}

static void print_material_as_json(const orr_client_material *material)
{
    fputs("{\"name\":", stdout);
    wire_write_string(stdout, material->name);
    if (material->with) {
        fputs(",\"with\":", stdout);
        wire_write_string(stdout, material->with);
    }
    printf(",\"friction\":%s,\"static_friction\":%s,\"restitution\":%s,\"rolling_friction\":%s"
           ",\"spinning_friction\":%s",
           wire_number(material->friction).text, wire_number(material->static_friction).text,
           wire_number(material->restitution).text, wire_number(material->rolling_friction).text,
           wire_number(material->spinning_friction).text);
    if (!material->with)
        printf(",\"friction_combine\":\"%s\",\"restitution_combine\":\"%s\"",
               combine_word(material->friction_combine).text,
               combine_word(material->restitution_combine).text);
    putchar('}');
}

static void print_materials_as_json(const errand *job, const orr_client_event *reply)
{
    (void)job;
    fputs("{\"materials\":[", stdout);
    for (size_t i = 0; i < reply->material_count; i++) {
        fputs(i > 0 ? "," : "", stdout);
        print_material_as_json(reply->materials[i]);
    }
    puts("]}");
}

static void print_materials_as_table(const errand *job, const orr_client_event *reply)
{
    (void)job;
    int width = safe_text_width("MATERIAL");
    for (size_t i = 0; i < reply->material_count; i++) {
        int own = safe_text_width(reply->materials[i]->name);
        width = own > width ? own : width;
    }
    printf("%-*s  %-*s  FRICTION  STATIC  RESTITUTION  ROLLING  SPINNING  COMBINES\n", width,
           "MATERIAL", width, "WITH");
    for (size_t i = 0; i < reply->material_count; i++) {
        const orr_client_material *material = reply->materials[i];
        write_safe_cell(stdout, material->name, width);
        fputs("  ", stdout);
        write_safe_cell(stdout, material->with ? material->with : "", width);
        printf(" %9g %7g %12g %8g %9g", material->friction, material->static_friction,
               material->restitution, material->rolling_friction, material->spinning_friction);
        if (!material->with && material->friction_combine != ORR_CLIENT_COMBINE_NO_PREFERENCE)
            printf("  friction by %s", combine_word(material->friction_combine).text);
        if (!material->with && material->restitution_combine != ORR_CLIENT_COMBINE_NO_PREFERENCE)
            printf("  restitution by %s", combine_word(material->restitution_combine).text);
        putchar('\n');
    }
}

static uint64_t request_materials(const errand *job, orr_client *client)
{
    (void)job;
    return orr_client_list_materials(client);
}

int run_materials(const invocation *call, uv_loop_t *loop)
{
    bool json = call->flags[FLAG_JSON].given;
    errand job = {call, IN_ROOM, request_materials,
                  .print = json ? print_materials_as_json : print_materials_as_table};
    return run_errand(&job, loop);
}
