from django.contrib.auth.models import User
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models.functions import Lower


class Book(models.Model):
    title = models.CharField(max_length=80, db_index=True, db_comment="As printed")
    price = models.DecimalField(max_digits=8, decimal_places=2, db_default=1)
    tags = ArrayField(models.TextField(), default=list)
    facts = models.JSONField(default=dict)
    author = models.ForeignKey(User, models.CASCADE)
    readers = models.ManyToManyField(User, related_name="read")

    class Meta:
        indexes = (GinIndex(fields=["facts"]),)
        constraints = (
            models.UniqueConstraint(Lower("title"), name="titles"),
            models.CheckConstraint(condition=models.Q(price__gt=0), name="priced"),
        )
