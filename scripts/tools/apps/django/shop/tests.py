from django.contrib.auth.models import User
from django.db import IntegrityError
from django.test import TestCase, TransactionTestCase

from .models import Book


class RolledBack(TestCase):
    def test_finds_by_json_and_array(self):
        author = User.objects.create(username="asha")
        Book.objects.create(
            title="Rain", author=author, tags=["wet"], facts={"pages": 9}
        )
        self.assertEqual(
            Book.objects.get(facts__pages=9, tags__contains=["wet"]).price, 1
        )


class Flushed(TransactionTestCase):
    reset_sequences = True

    def test_refuses_a_title_twice(self):
        author = User.objects.create(username="asha")
        self.assertEqual(Book.objects.create(title="Rain", author=author).id, 1)
        with self.assertRaises(IntegrityError):
            Book.objects.create(title="RAIN", author=author)
