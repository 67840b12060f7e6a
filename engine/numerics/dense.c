// Vectors and matrices of any size: products, residuals and printing.
#include "numerics/dense.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LABEL_WIDTH = 8,
    // Room for a space and -1.23e-100.
    ENTRY_WIDTH = 11,
};

double vector_norm(const double *a, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++) {
        sum += fabs(a[i]);
    }
    return sum;
}

double vector_largest(const double *a, size_t n)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        largest = max_double(largest, fabs(a[i]));
    }
    return largest;
}

void matrix_residual(const double *matrix, const double *x, double *b, uint32_t n)
{
    for (size_t i = 0; i < n; i++) {
        b[i] = vector_dot(matrix + i * n, x, n) - b[i];
    }
}

void print_text(text_buffer *to, const char *format, ...)
{
    if (to->length >= to->size) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(to->start + to->length, to->size - to->length, format, arguments);
    va_end(arguments);
    to->length += length > 0 ? (size_t)length : 0;
}

static uint32_t index_in(const uint32_t *order, uint32_t place)
{
    return order ? order[place] : place;
}

void print_vector(text_buffer *to, const char *label, const double *entries, const uint32_t *order,
                  uint32_t count)
{
    print_text(to, "%*s", LABEL_WIDTH, label);
    for (uint32_t j = 0; j < count; j++) {
        const double entry = entries[index_in(order, j)];
        if (entry == 0) {
            print_text(to, "%*s", ENTRY_WIDTH, "");
        } else {
            print_text(to, "%*.3g", ENTRY_WIDTH, entry);
        }
    }
    print_text(to, "\n");
}

void print_matrix(text_buffer *to, const double *matrix, uint32_t n, const uint32_t *rows,
                  const uint32_t *columns, uint32_t count)
{
    print_text(to, "%*s", LABEL_WIDTH, "");
    for (uint32_t j = 0; j < count; j++) {
        print_text(to, "%*u", ENTRY_WIDTH, index_in(columns, j));
    }
    print_text(to, "\n");
    for (uint32_t i = 0; i < count; i++) {
        char label[16];
        (void)snprintf(label, sizeof label, "%u", index_in(rows, i));
        print_vector(to, label, matrix + (size_t)index_in(rows, i) * n, columns, count);
    }
}
